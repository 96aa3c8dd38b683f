package svm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

const roomy = 1 << 28

// blobs returns rows round one random centre for each class. The larger the spread, the more they overlap.
func blobs(rows, cols, count int, spread float64) (x [][]float32, classes []int) {
	random, centres, m := rand.New(rand.NewPCG(1, 2)), matrix.New(count, cols), matrix.New(rows, cols)
	for i := range centres.Data {
		centres.Data[i] = float32(random.NormFloat64())
	}
	for i := range rows {
		classes = append(classes, i%count)
		for l, centre := range centres.Row(i % count) {
			m.Row(i)[l] = centre + float32(spread*random.NormFloat64())
		}
	}
	return m.RowViews(), classes
}

func gram(d kernel.Distance, x [][]float32) matrix.Dense {
	k := matrix.New(len(x), len(x))
	kernel.Triangle(k, d, x, nil)
	if d != kernel.Linear {
		kernel.Exp(k.Data, k.Data, 1/kernel.Typical(kernel.Stored(k)))
	}
	return k
}

// task is a binary problem.
type task struct {
	k        matrix.Dense
	positive []bool
	costs    []float64
}

func newTask(k matrix.Dense, classes []int, cost float64) task {
	positive := make([]bool, len(classes))
	for i, class := range classes {
		positive[i] = class == 1
	}
	return task{k, positive, slices.Repeat([]float64{cost}, len(classes))}
}

func overlapping(d kernel.Distance, rows int, cost float64) task {
	x, classes := blobs(rows, 5, 2, 1.5)
	return newTask(gram(d, x), classes, cost)
}

func (p task) solve(t *testing.T, start []float64, o Options) Solution {
	t.Helper()
	s, err := NewSolver(kernel.Stored(p.k), roomy).Binary(t.Context(), p.positive, p.costs, start, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (p task) y(i int) float64 { return 2*float64(bit(p.positive[i])) - 1 }

// verify checks the constraints, the objective and each row's optimality condition from their definitions.
func (p task) verify(t *testing.T, s Solution) {
	t.Helper()
	const slack = 1.001e-3
	var balance, total, objective float64
	for i, alpha := range s.Alpha {
		sum := 0.0
		for j, k := range p.k.Row(i) {
			sum += s.Alpha[j] * p.y(j) * float64(k)
		}
		margin := p.y(i) * (sum + s.Bias)
		if alpha < 0 || alpha > p.costs[i] || alpha > 0 && margin > 1+slack || alpha < p.costs[i] && margin < 1-slack {
			t.Fatalf("row %d: α = %v of %v with margin %v", i, alpha, p.costs[i], margin)
		}
		balance, total, objective = balance+alpha*p.y(i), total+alpha, objective+alpha-alpha*p.y(i)*sum/2
	}
	if !s.Converged || math.Abs(balance) > 1e-9*total || math.Abs(s.Objective-objective) > 1e-8*math.Abs(objective) {
		t.Fatalf("converged %v, Σαy = %v, objective %v, want %v", s.Converged, balance, s.Objective, objective)
	}
}

func TestTwoPointsHaveTheKnownSolution(t *testing.T) {
	// The boundary between 1 and 5 is at 3, so w = ½, the bias is −1½, and α = w/4.
	s := newTask(gram(kernel.Linear, [][]float32{{1}, {5}}), []int{0, 1}, 10).solve(t, nil, Options{})
	want := Solution{Alpha: []float64{0.125, 0.125}, Bias: -1.5, Objective: 0.125, Iterations: 1, Converged: true}
	if !reflect.DeepEqual(s, want) {
		t.Errorf("got %+v, want %+v", s, want)
	}
}

func TestSolutionsAreOptimal(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, d := range []kernel.Distance{kernel.L1, kernel.L2, kernel.Linear} {
		for _, rows := range []int{3, 50, 1100} {
			for _, cost := range []float64{0.01, 1, 30} {
				t.Run(fmt.Sprint(d, "/", rows, "/", cost), func(t *testing.T) {
					p := overlapping(d, rows, cost)
					p.verify(t, p.solve(t, nil, Options{}))
					for i := range p.costs {
						p.costs[i] *= float64(random.IntN(4))
					}
					p.verify(t, p.solve(t, nil, Options{}))
				})
			}
		}
	}
}

func TestAnyStartLeadsToTheOptimum(t *testing.T) {
	const rows = 600
	p := overlapping(kernel.L2, rows, 3)
	cold := p.solve(t, nil, Options{})
	random, wild, lopsided := rand.New(rand.NewPCG(1, 1)), make([]float64, rows), make([]float64, rows)
	for i := range wild {
		wild[i], lopsided[i] = 100*random.NormFloat64(), float64(i%2)
	}
	for name, start := range map[string][]float64{
		"zero": make([]float64, rows), "wild": wild, "one class": lopsided, "huge": slices.Repeat([]float64{1e308}, rows),
		"lower cost":  overlapping(kernel.L2, rows, 0.1).solve(t, nil, Options{}).Alpha,
		"higher cost": overlapping(kernel.L2, rows, 50).solve(t, nil, Options{}).Alpha,
	} {
		t.Run(name, func(t *testing.T) {
			s := p.solve(t, start, Options{})
			p.verify(t, s)
			if math.Abs(s.Objective/cold.Objective-1) > 1e-5 {
				t.Errorf("objective %v, want %v", s.Objective, cold.Objective)
			}
		})
	}
	if again := p.solve(t, cold.Alpha, Options{}); again.Iterations != 0 {
		t.Errorf("%d steps from the optimum", again.Iterations)
	}
}

func TestAwkwardProblemsAreSolved(t *testing.T) {
	const rows = 400
	x, classes := blobs(rows, 5, 2, 1.5)
	random, indefinite, constant := rand.New(rand.NewPCG(1, 1)), gram(kernel.L2, x), matrix.New(rows, rows)
	twins := make([][]float32, rows)
	for i := range rows {
		twins[i] = x[i/2]
		for j := range i {
			v := 3 * random.Float32()
			indefinite.Row(i)[j], indefinite.Row(j)[i] = v, v
		}
		copy(constant.Row(i), slices.Repeat([]float32{1}, rows))
	}
	lone := make([]int, rows)
	lone[7] = 1
	for name, p := range map[string]task{
		"indefinite":     newTask(indefinite, classes, 1),
		"constant":       newTask(constant, classes, 1),
		"zero":           newTask(matrix.New(rows, rows), classes, 1),
		"opposite twins": newTask(gram(kernel.L2, twins), classes, 1),
		"one positive":   newTask(gram(kernel.L2, x), lone, 1),
		"no positive":    newTask(gram(kernel.L2, x), make([]int, rows), 1),
		"no negative":    newTask(gram(kernel.L2, x), slices.Repeat([]int{1}, rows), 1),
		"no rows":        newTask(matrix.Dense{}, nil, 1),
		"low rank":       newTask(gram(kernel.Linear, x), classes, 1),
	} {
		t.Run(name, func(t *testing.T) {
			p.verify(t, p.solve(t, nil, Options{}))
			p.costs = slices.Repeat([]float64{math.Inf(1)}, len(p.costs))
			const limit = 50_000
			s := p.solve(t, nil, Options{MaxIterations: limit})
			if s.Iterations > limit || s.Converged != (s.Gap <= 1e-3) || !matrix.Finite([]float32{float32(s.Bias), float32(s.Objective)}) {
				t.Errorf("at infinite cost: %d steps, gap %v, bias %v, objective %v", s.Iterations, s.Gap, s.Bias, s.Objective)
			}
		})
	}
}

func TestMoreStepsNeverLowerTheObjective(t *testing.T) {
	p, last := overlapping(kernel.L2, 700, 100), 0.0
	for limit := 1; limit < 2000; limit *= 3 {
		s := p.solve(t, nil, Options{MaxIterations: limit})
		if s.Converged || s.Iterations != limit || s.Objective <= last {
			t.Fatalf("limit %d: converged %v after %d steps at %v, from %v", limit, s.Converged, s.Iterations, s.Objective, last)
		}
		last = s.Objective
	}
}

func TestBadInputIsAnError(t *testing.T) {
	nan := math.NaN()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	type call struct {
		task
		ctx   context.Context
		start []float64
		o     Options
	}
	for name, c := range map[string]struct {
		spoil func(*call)
		want  error
	}{
		"NaN diagonal":  {func(c *call) { c.k.Data[0] = float32(nan) }, ErrNotFinite},
		"NaN value":     {func(c *call) { c.k.Row(0)[1], c.k.Row(1)[0] = float32(nan), float32(nan) }, ErrNotFinite},
		"cancelled":     {func(c *call) { c.ctx = cancelled }, context.Canceled},
		"NaN cost":      {spoil: func(c *call) { c.costs[1] = nan }},
		"NaN start":     {spoil: func(c *call) { c.start = []float64{0, nan, 0, 0} }},
		"NaN option":    {spoil: func(c *call) { c.o.Tolerance = nan }},
		"NaN weight":    {spoil: func(c *call) { c.costs, c.o.Weights = nil, []float64{1, nan} }},
		"short labels":  {spoil: func(c *call) { c.positive = c.positive[1:] }},
		"short weights": {spoil: func(c *call) { c.costs, c.o.Weights = nil, []float64{1} }},
	} {
		given := call{task: overlapping(kernel.L2, 4, 0.1), ctx: t.Context()}
		c.spoil(&given)
		_, err := NewSolver(kernel.Stored(given.k), roomy).Binary(given.ctx, given.positive, given.costs, given.start, given.o)
		if err == nil || c.want != nil && !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnUnreachableToleranceEndsAtTheLimitOfPrecision(t *testing.T) {
	s := overlapping(kernel.L2, 700, 1).solve(t, nil, Options{Tolerance: 1e-300})
	if s.Converged || s.Gap > 1e-6 || s.Iterations > 100_000 {
		t.Errorf("converged %v with gap %v after %d steps", s.Converged, s.Gap, s.Iterations)
	}
}

func BenchmarkCostPath(b *testing.B) {
	const count = 15
	x, classes := blobs(2400, 200, count, 4)
	k := kernel.Stored(gram(kernel.L2, x))
	for b.Loop() {
		solver := NewSolver(k, roomy)
		var m *Machines
		for _, cost := range []float64{0.1, 1, 10, 100} {
			var err error
			if m, err = solver.OneVsAll(b.Context(), classes, count, m, Options{Cost: cost}); err != nil {
				b.Fatal(err)
			}
		}
	}
}
