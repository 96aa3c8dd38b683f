package pska

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/kernel"
)

func sharesOf(g *Gate, x []float32) []float64 {
	shares, total := make([]float64, len(g.Ends)), 0.0
	for m := range shares {
		input := float64(g.Bias[m])
		for l, w := range g.Weights.Row(m) {
			input += float64(w) * float64(x[l]-g.Centre[l])
		}
		shares[m] = math.Exp(input)
		total += shares[m]
	}
	for m := range shares {
		shares[m] /= total
	}
	return shares
}

func bandKernel(d kernel.Distance, g *Gate, m int) kernelFunc {
	weights := make([]float64, len(g.Centre))
	for l := append([]int{0}, g.Ends...)[m]; l < g.Ends[m]; l++ {
		weights[l] = 1
	}
	return scaledKernel(d, g.Gammas[m], weights)
}

func gatedKernel(d kernel.Distance, g *Gate) kernelFunc {
	return func(a, b []float32) (sum float64) {
		ofA, ofB := sharesOf(g, a), sharesOf(g, b)
		for m := range g.Ends {
			sum += math.Sqrt(ofA[m]*ofB[m]) * bandKernel(d, g, m)(a, b)
		}
		return sum
	}
}

func TestGateGradientMatchesFiniteDifferences(t *testing.T) {
	for _, d := range adaptable {
		p := blobProblem(d, 24, 5, 3)
		s := must(Learn(t.Context(), "localised", p, Options{Distance: d, Cost: 5, Lambda: 0.05, Bands: []int{1, 3, 5}, MaxRounds: 2})).(*localised)
		weights, bias := s.descent(p, must(gradient(proposeAll(p, s), 3*24)))
		at := func() float64 { return optimum(t, p, gatedKernel(d, &s.Gate), 5) }
		var squares float64
		for _, w := range s.Gate.Weights.Data {
			squares += float64(w * w)
		}
		expectNear(t, "objective", s.Objectives[2], at()+0.05*s.Objectives[0]*s.Variance*squares/2, 0.01)
		for _, part := range [][2][]float32{{s.Gate.Weights.Data, weights.Data}, {s.Gate.Bias, bias}} {
			for k, was := range part[0] {
				const h = 0.01
				part[0][k] = was + h
				want := at()
				part[0][k] = was - h
				want, part[0][k] = (want-at())/(2*h), was
				expectNear(t, "slope", float64(part[1][k]), want, 0.05+0.01*math.Abs(want))
			}
		}
		queries, _ := blobs(2, 9, 5, 3)
		want := s.Machines.Decide(gram(gatedKernel(d, &s.Gate), queries, p.X))
		expectClose(t, must(s.Classifier(p).Decide(t.Context(), queries)).Data, want.Data, 1e-3)
	}
}

// With a gate that is the same for all samples the problem is convex, so a grid over the weights of two bands finds its optimum.
func TestARigidGateIsMultipleKernelLearning(t *testing.T) {
	p := blobProblem(kernel.L2, 40, 10, 2)
	s := must(Learn(t.Context(), "localised", p, Options{Distance: kernel.L2, Cost: 5, Lambda: 1e6, Bands: []int{2, 10}})).(*localised)
	first, second, least := bandKernel(kernel.L2, &s.Gate, 0), bandKernel(kernel.L2, &s.Gate, 1), math.Inf(1)
	for share := 0.0; share < 1.01; share += 0.025 {
		least = min(least, optimum(t, p, func(a, b []float32) float64 { return share*first(a, b) + (1-share)*second(a, b) }, 5))
	}
	if !s.Converged || s.Objectives[0] < 1.02*least {
		t.Errorf("%v for an optimum of %g", s.Status(), least)
	}
	expectNear(t, "objective", s.Objectives[len(s.Objectives)-1], least, 0.003*least)
}

// sensors returns rows of two sensors with 4 columns each. One of them, drawn afresh for each row, has failed, and reads high and at random.
func sensors(seed uint64, n int) (x [][]float32, classes, failed []int) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		row, bad := make([]float32, 8), random.IntN(2)
		for l := range row {
			if row[l] = float32(0.5 * random.NormFloat64()); l/4 == bad {
				row[l] = float32(5 + 3*random.NormFloat64())
			} else if l%4 == i%4 {
				row[l] += 2
			}
		}
		x, classes, failed = append(x, row), append(classes, i%4), append(failed, bad)
	}
	return x, classes, failed
}

func TestTheGateShutsOutAFailedSensor(t *testing.T) {
	x, classes, _ := sensors(1, 120)
	queries, truth, failed := sensors(2, 400)
	p := problemOf(kernel.L2, x, classes)
	l := must(Learn(t.Context(), "localised", p, Options{Distance: kernel.L2, Gamma: 4 / kernel.Typical(p.Sums), Cost: 10, Lambda: 0.001, Bands: []int{4, 8}}))
	c := l.Classifier(p)
	if got, plain := accuracyOf(t, c, queries, truth), bestPlain(t, p, kernel.L2, queries, truth); got < 0.95 || got < plain+0.05 {
		t.Errorf("accuracy %.3f, and %.3f with one kernel", got, plain)
	}
	z, found := must(c.Reliabilities(t.Context(), queries)), 0
	for q, row := range z.RowViews() {
		if row[4*failed[q]] < 1 && row[4-4*failed[q]] == 1 {
			found++
		}
	}
	if objectives := l.Status().Objectives; found < 340 || !slices.IsSortedFunc(objectives, func(a, b float64) int { return int(math.Copysign(1, b-a)) }) {
		t.Errorf("the failed sensor was found in %d of 400 rows, and the objective went %v", found, objectives)
	}
}

func TestBadBandsAreRefused(t *testing.T) {
	p := blobProblem(kernel.L1, 12, 70, 2)
	for _, ends := range [][]int{{}, {0, 70}, {5, 5, 70}, {9, 5, 70}, {69}, {71}, EvenBands(70, MaxBands+1)} {
		if _, err := Learn(t.Context(), "localised", p, Options{Bands: ends}); err == nil {
			t.Errorf("it took the bands %v", ends)
		}
	}
	if got := EvenBands(3, 8); !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("3 columns have the bands %v", got)
	}
}
