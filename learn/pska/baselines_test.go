package pska

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

func proposeAll(p *Problem, l Learner) []Proposal {
	proposals := make([]Proposal, l.Pieces(p))
	for i := range proposals {
		proposals[i] = l.Propose(p, i)
	}
	return proposals
}

func problemOf(d kernel.Distance, x [][]float32, classes []int) *Problem {
	return &Problem{X: x, Sums: kernel.Stored(sumsOf(d, x, x, nil, nil)), Classes: classes, Count: slices.Max(classes) + 1}
}

// A kernelFunc is a kernel written out in float64.
type kernelFunc func(a, b []float32) float64

// scaledKernel is exp(−γ Σₗ weightsₗ·d(a_l, b_l)).
func scaledKernel(d kernel.Distance, gamma float64, weights []float64) kernelFunc {
	return func(a, b []float32) float64 {
		terms, sum := make([]float32, len(a)), 0.0
		kernel.Terms(terms, d, a, b)
		for l, term := range terms {
			sum += weights[l] * float64(term)
		}
		return math.Exp(-gamma * sum)
	}
}

func gram(k kernelFunc, a, b [][]float32) matrix.Dense {
	values := matrix.New(len(a), len(b))
	for i := range a {
		for j := range b {
			values.Row(i)[j] = float32(k(a[i], b[j]))
		}
	}
	return values
}

// optimum is the machines' summed objective on a kernel, solved afresh and tightly.
func optimum(t *testing.T, p *Problem, k kernelFunc, cost float64) (total float64) {
	solver := svm.NewSolver(kernel.Stored(gram(k, p.X, p.X)), 1<<22)
	for machine := range machineCount(p.Count) {
		positive := make([]bool, len(p.X))
		for i := range positive {
			positive[i] = p.sign(machine, i) > 0
		}
		total += must(solver.Binary(t.Context(), positive, nil, nil, svm.Options{Cost: cost, Tolerance: 1e-5})).Objective
	}
	return total
}

func expectNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %g, want %g", what, got, want)
	}
}

func accuracyOf(t *testing.T, c *Classifier, x [][]float32, classes []int) (share float64) {
	decisions := must(c.Decide(t.Context(), x))
	for i, row := range decisions.RowViews() {
		if matrix.Argmax(row) == classes[i] {
			share += 1 / float64(len(x))
		}
	}
	return share
}

// bestPlain is the accuracy of a plain SVM whose γ and C were picked on the test rows.
func bestPlain(t *testing.T, p *Problem, d kernel.Distance, x [][]float32, classes []int) (best float64) {
	for _, sharpness := range []float64{0.5, 2, 8} {
		gamma := sharpness / kernel.Typical(p.Sums)
		solver := svm.NewSolver(kernel.Values(p.Sums, d, gamma), 1<<22)
		for _, cost := range []float64{1, 10} {
			m := must(solver.OneVsAll(t.Context(), p.Classes, p.Count, nil, svm.Options{Cost: cost}))
			best = max(best, accuracyOf(t, Plain(d, gamma, p.X, m), x, classes))
		}
	}
	return best
}

// ring returns rows whose class is whether columns 3 and 7 lie outside a circle, which no linear score of a column shows.
func ring(seed uint64, n int) (x [][]float32, classes []int) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		row := make([]float32, 80)
		for l := range row {
			row[l] = float32(random.NormFloat64())
		}
		angle, radius := 2*math.Pi*random.Float64(), 0.4+1.6*float64(i%2)
		row[3], row[7] = float32(radius*math.Cos(angle)), float32(radius*math.Sin(angle))
		x, classes = append(x, row), append(classes, i%2)
	}
	return x, classes
}

func TestSelectionSlopesMatchFiniteDifferences(t *testing.T) {
	for _, d := range adaptable {
		p := blobProblem(d, 30, 11, 3)
		s := must(startSelection(t.Context(), p, Options{Distance: d, Cost: 5, Sparsity: 0.8}))
		for range 2 {
			proposals := proposeAll(p, s)
			slopes, weights := must(gradient(proposals, 2*len(s.Columns))), make([]float64, p.width())
			for _, l := range s.Columns {
				weights[l] = 1
			}
			at := func() float64 { return optimum(t, p, scaledKernel(d, s.Options.Gamma, weights), 5) }
			expectNear(t, "objective", s.Objectives[len(s.Objectives)-1], at(), 0.01)
			for k, l := range s.Columns {
				const h = 0.02
				weights[l] = 1 + h
				want := at()
				weights[l] = 1 - h
				want, weights[l] = (want-at())/(2*h), 1
				expectNear(t, "slope", float64(slopes[2*k]), want, 0.02+0.01*math.Abs(want))
			}
			if err := s.Step(t.Context(), p, proposals); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestSelectionFindsThePlantedColumns(t *testing.T) {
	x, classes := ring(1, 140)
	queries, truth := ring(2, 400)
	for _, d := range []kernel.Distance{kernel.L1, kernel.L2} {
		p := problemOf(d, x, classes)
		l := must(Learn(t.Context(), "selection", p, Options{Distance: d, Cost: 10, Sparsity: 78.0 / 80}))
		c := l.Classifier(p)
		if kept := (selected{c}).columns(); !slices.Equal(kept, []int32{3, 7}) {
			t.Errorf("%s: kept %v", d, kept)
		}
		if got, plain := accuracyOf(t, c, queries, truth), bestPlain(t, p, d, queries, truth); got < 0.99 || got < plain+0.05 {
			t.Errorf("%s: accuracy %.3f, and %.3f with every column", d, got, plain)
		}
		expectNear(t, "sparsity", l.Status().Sparsity, 78.0/80, 1e-9)
	}
}

func TestSelectionIsEquation3WithOneZ(t *testing.T) {
	p := blobProblem(kernel.Chi2, 45, 20, 3)
	s := must(Learn(t.Context(), "selection", p, Options{Distance: kernel.Chi2, Gamma: 0.3, Sparsity: 0.6})).(*selection)
	c := s.Classifier(p)
	queries, _ := blobs(2, 9, 20, 3)
	z := must(c.Reliabilities(t.Context(), p.X))
	values := sumsOf(kernel.Chi2, queries, p.X, nil, z.RowViews())
	kernel.Exp(values.Data, values.Data, c.Gamma)
	expectClose(t, must(c.Decide(t.Context(), queries)).Data, s.Machines.Decide(values).Data, 1e-3)

	total := func(z [][]float32) (sum float64) {
		for _, v := range sumsOf(kernel.Chi2, p.X, p.X, z, z).Data {
			sum += float64(v)
		}
		return sum
	}
	expectNear(t, "γ times the distances", c.Gamma*total(z.RowViews())/(0.3*total(nil)), 1, 1e-3)
}

func TestSuppressionIsAPlainSVMOnShrunkenRows(t *testing.T) {
	eachSetting(t, func(t *testing.T, o Options) {
		p := blobProblem(o.Distance, 45, 20, 3)
		margin := must(Train(t.Context(), p, o))
		queries, _ := blobs(2, 9, 20, 3)
		got := must(must(Learn(t.Context(), "suppression", p, o)).Classifier(p).Decide(t.Context(), queries))
		if margin.Sparsity < 0.05 {
			t.Fatal("z hardly moved")
		}
		for _, a := range margin.Kernels {
			shrunken := denseZ(&a.Drops, 20)
			for i, row := range shrunken {
				for l := range row {
					row[l] *= p.X[i][l]
				}
			}
			k := scaledKernel(o.Distance, margin.Options.Gamma, slices.Repeat([]float64{1}, 20))
			solver := svm.NewSolver(kernel.Stored(gram(k, shrunken, shrunken)), 1<<22)
			want := must(solver.OneVsAll(t.Context(), p.Classes, 3, nil, svm.Options{Cost: o.Cost})).Decide(gram(k, queries, shrunken))
			for q := range queries {
				expectClose(t, got.Row(q)[a.First:][:len(a.Machines)], want.Row(q)[a.First:][:len(a.Machines)], 5e-3)
			}
		}
	})
}

func TestSparsityBoundsWhatASampleDistrusts(t *testing.T) {
	p := blobProblem(kernel.L1, 45, 40, 3)
	s := must(Train(t.Context(), p, Options{Shared: true, Sparsity: 0.1, Lambda: 0.1}))
	z, most := s.Reliabilities(p), 0
	for _, row := range z.RowViews() {
		most = max(most, len(slices.DeleteFunc(row, func(z float32) bool { return z == 1 })))
	}
	if most != 4 {
		t.Errorf("a sample distrusts %d of 40 values", most)
	}
}

func TestEveryLearner(t *testing.T) {
	for name, method := range Methods() {
		t.Run(name, func(t *testing.T) {
			o := Options{Cost: 10, Lambda: 0.1, Sparsity: 0.5, Weights: []float64{1, 2, 3}}
			p := blobProblem(kernel.L1, 45, 20, 3)
			whole := must(Learn(t.Context(), name, p, o))
			type carrier struct{ Learner }
			l := &carrier{must(method.Start(t.Context(), p, o))}
			if l.Step(t.Context(), p, nil) == nil {
				t.Error("it stepped without proposals")
			}
			for !l.Status().Done {
				l, p = throughGob(t, l), blobProblem(kernel.L1, 45, 20, 3)
				if err := l.Step(t.Context(), p, proposeAll(p, throughGob(t, l))); err != nil {
					t.Fatal(err)
				}
			}
			if len(l.Status().Objectives) < 3 || !reflect.DeepEqual(l.Classifier(p), whole.Classifier(p)) {
				t.Errorf("rounds on other workers give %v, not %v", l.Status(), whole.Status())
			}

			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := Learn(ctx, name, p, o); !errors.Is(err, context.Canceled) {
				t.Errorf("when cancelled: %v", err)
			}
			for _, bad := range []Options{{Sparsity: 1}, {Sparsity: math.NaN()}, {Distance: kernel.Linear}, {Lambda: -1}} {
				if _, err := Learn(t.Context(), name, p, bad); err == nil {
					t.Errorf("it took %+v", bad)
				}
			}
		})
	}
}

func TestEveryLearnerTakesAwkwardRows(t *testing.T) {
	for what, x := range map[string][][]float32{
		"all the same":      {{1, 4}, {1, 4}, {1, 4}, {1, 4}},
		"one column":        {{0}, {1}, {0.1}, {1.1}},
		"a constant column": {{0, 7}, {1, 7}, {0.1, 7}, {1.1, 7}},
		"two rows":          {{0, 1}, {1, 0}},
		"tiny":              {{0, 1e-40}, {1e-40, 0}, {0, 2e-40}, {2e-40, 0}},
		"huge":              {{0, 1e37}, {1e37, 0}, {0, 2e37}, {2e37, 0}},
	} {
		for name := range Methods() {
			p := problemOf(kernel.L1, x, []int{0, 1, 0, 1}[:len(x)])
			c := must(Learn(t.Context(), name, p, Options{Sparsity: 0.9})).Classifier(p)
			queries := append(slices.Clone(x), slices.Repeat([]float32{math.MaxFloat32}, len(x[0])))
			if err := c.Check(); err != nil || !matrix.Finite(must(c.Decide(t.Context(), queries)).Data) {
				t.Errorf("%s on %s: %v", name, what, err)
			}
		}
	}
}
