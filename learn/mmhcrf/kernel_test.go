package mmhcrf_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
)

// kernelDual is Eq. 11, which shares no code with the solver:
//
//	maximise αᵀΔ − ½ αᵀKα, with K = ΨΨᵀ, α ≥ 0, and each example's α summing to C.
//
// It has a variable for every labelling of every wrong class, so it needs no cutting planes.
type kernelDual struct {
	psi   [][]float64
	delta []float64
	ends  []int // of each example's variables; any after the last belong to bounds, and have no sum
}

func joined(root, hidden []float32) (all []float64) {
	for _, v := range slices.Concat(root, hidden) {
		all = append(all, float64(v))
	}
	return all
}

// newKernelDual fixes the true classes' labellings at the best under w. Each example's labellings are the points of a bag.
func newKernelDual(examples []mmhcrf.Example, w *mmhcrf.Weights, points int, nonNegative []int) (d kernelDual) {
	for _, x := range examples {
		phi := func(y int, h latent.Labelling) []float64 {
			root, hidden := matrix.New(w.Root.Rows, w.Root.Cols), make([]float32, len(w.Latent))
			if copy(root.Row(y), slices.Concat(x.Root...)); x.Hidden != nil {
				x.Hidden.Add(hidden, y, h, 1)
			}
			return joined(root.Data, hidden)
		}
		truth := phi(x.Class, w.Infer(&x, x.Class).Labelling)
		d.psi, d.delta = append(d.psi, make([]float64, len(truth))), append(d.delta, 0)
		for y := range w.Root.Rows {
			for h := int32(0); y != x.Class && h < int32(points); h++ {
				psi := phi(y, latent.Labelling{h})
				floats.Sub(psi, truth)
				d.psi, d.delta = append(d.psi, psi), append(d.delta, 1)
			}
		}
		d.ends = append(d.ends, len(d.psi))
	}
	for _, i := range nonNegative {
		psi := make([]float64, len(d.psi[0]))
		psi[len(w.Root.Data)+i] = -1
		d.psi, d.delta = append(d.psi, psi), append(d.delta, 0)
	}
	return d
}

// project moves α to the nearest point that meets the constraints.
func (d kernelDual) project(alpha []float64, cost float64) {
	first := 0
	for _, end := range d.ends {
		sum, shift := 0.0, math.Inf(-1)
		for k, a := range slices.Backward(slices.Sorted(slices.Values(alpha[first:end]))) {
			sum += a
			shift = max(shift, (sum-cost)/float64(end-first-k))
		}
		floats.AddConst(-shift, alpha[first:end])
		first = end
	}
	for k, a := range alpha {
		alpha[k] = max(a, 0)
	}
}

// solve runs accelerated projected gradient on K alone, and returns the optimum with w = −Σ α·Ψ.
func (d kernelDual) solve(cost float64) (optimum float64, w []float64) {
	n := len(d.psi)
	psi := mat.NewDense(n, len(d.psi[0]), slices.Concat(d.psi...))
	var kernel mat.Dense
	kernel.Mul(psi, psi.T())
	rate := 1 / mat.Norm(&kernel, 2) // Frobenius's, which no eigenvalue exceeds

	alpha, ahead, product := make([]float64, n), make([]float64, n), mat.NewVecDense(n, nil)
	for step := range 3000 {
		product.MulVec(&kernel, mat.NewVecDense(n, ahead))
		next := slices.Clone(ahead)
		floats.AddScaled(next, rate, d.delta)
		floats.AddScaled(next, -rate, product.RawVector().Data)
		d.project(next, cost)
		floats.AddScaledTo(ahead, next, float64(step)/float64(step+3), floats.SubTo(alpha, next, alpha))
		alpha = next
	}
	var weights mat.VecDense
	final := mat.NewVecDense(n, alpha)
	weights.MulVec(psi.T(), final)
	weights.ScaleVec(-1, &weights)
	return floats.Dot(alpha, d.delta) - mat.Inner(final, &kernel, final)/2, weights.RawVector().Data
}

// boundedBag forbids each class to weigh its points' first coordinate negatively, which classes 1 and 2 would.
type boundedBag struct{ bag }

func (boundedBag) NonNegative(y int) []int { return []int{2 * y} }

func TestSolverAgreesWithTheKernelDual(t *testing.T) {
	const tolerance = 1e-4
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 9 {
		cost, points, nonNegative := 0.05+0.5*random.Float64(), 5, []int(nil)
		examples, first := bags(12+trial, 0.8)
		switch trial % 3 {
		case 0:
			examples, first = overlapping(uint64(trial), 24, 2+trial/3, 5)
			points = 1
		case 1:
			nonNegative = []int{0, 2, 4}
			for i, x := range examples {
				examples[i].Hidden = boundedBag{x.Hidden.(bag)}
			}
		}
		state, err := mmhcrf.Train(t.Context(), examples, first, mmhcrf.Options{Cost: cost, Tolerance: tolerance})
		if err != nil || state.Status != mmhcrf.Converged {
			t.Fatal(state, err)
		}
		want, wantWeights := newKernelDual(examples, &state.Weights, points, nonNegative).solve(cost)
		got := objective(&state.Weights, examples, cost)
		distance := floats.Distance(joined(state.Weights.Root.Data, state.Weights.Latent), wantWeights, 2)
		if got < want*(1-1e-6) || got > want*(1+5*tolerance) || distance > 0.02*floats.Norm(wantWeights, 2) {
			t.Errorf("trial %d: the objective is %v and Eq. 11 gives %v; the weights are %v apart", trial, got, want, distance)
		}
	}
}
