// Package svm trains support vector machines on any kernel.
//
// A [Solver] reads kernel values from a [kernel.Source] and keeps the rows that it has read, within a
// limit. [Solver.OneVsAll] trains [Machines] for any number of classes, [Machines.Decide] applies
// them, [Solver.Validate] tries costs on held-out rows, and [Calibrate] turns decisions into probabilities.
//
// Results depend neither on the number of cores, nor on the size or contents of the cache.
package svm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// Options are the settings of a solve. None may be negative.
type Options struct {
	// Cost is C, the price of a unit of margin violation. Zero means 1.
	Cost float64
	// Weights multiply the cost of each class's rows. Nil means that all are 1.
	Weights []float64
	// Tolerance is the [Solution.Gap] at which a solve stops. Zero means 0.001, as in LIBSVM.
	Tolerance float64
	// MaxIterations limits the steps for one machine. Zero means 10 million or 100 a row, whichever is more.
	MaxIterations int
}

// maxCost replaces any larger cost. Far below it, a margin is already as hard as a float32 kernel can resolve.
const maxCost = 1e12

func (o Options) withDefaults(rows int) (Options, error) {
	if !(o.Cost >= 0 && o.Tolerance >= 0 && o.MaxIterations >= 0) {
		return o, errors.New("the cost, tolerance and iteration limit must be numbers that are not negative")
	}
	o.Cost = min(cmp.Or(o.Cost, 1), maxCost)
	o.Tolerance = cmp.Or(o.Tolerance, 1e-3)
	o.MaxIterations = cmp.Or(o.MaxIterations, max(10_000_000, 100*rows))
	return o, nil
}

// costs returns each row's cost.
func (o Options) costs(classes []int, count int) ([]float64, error) {
	if o.Weights != nil && len(o.Weights) != count {
		return nil, fmt.Errorf("%d weights for %d classes", len(o.Weights), count)
	}
	costs := make([]float64, len(classes))
	for i, class := range classes {
		if class < 0 || class >= count {
			return nil, fmt.Errorf("row %d has class %d, but there are %d classes", i, class, count)
		}
		costs[i] = o.Cost
		if o.Weights != nil {
			costs[i] *= o.Weights[class]
		}
	}
	return costs, nil
}

// A Solution is one trained machine, whose decision on x is Σ_i α_i·y_i·k(x_i, x) + Bias.
type Solution struct {
	Alpha []float64
	Bias  float64
	// Objective is the value of the dual problem, which a solve maximises.
	Objective float64
	// Gap is the largest violation of the optimality conditions by any pair of rows.
	Gap float64
	// Iterations counts the steps, each of which moves one pair.
	Iterations int
	// Converged is false if the solve reached its limit, or the limit of precision, with Gap above the tolerance.
	Converged bool
}

// ErrNotFinite is returned when a solve uses a kernel value that is NaN or infinite. It uses
// the diagonal and the whole row of every support vector, so a row of bad data is always found.
var ErrNotFinite = errors.New("the kernel has a value that is not a finite number")

// A Solver trains machines on one kernel. It serves one caller at a time.
type Solver struct {
	// Kernel rows among all the rows, those that a machine of a team is given, those left by shrinking, and the working set.
	all, given, active, working *cache

	diagonal []float32  // read by the first solve
	problems []*problem // kept for their memory
	smo      smo
}

// NewSolver returns a solver that keeps up to cacheBytes of kernel rows, for use by every solve on it. However small
// that limit, it needs room for some 400 rows. It copies no whole row of a [kernel.Stored]. The kernel must be symmetric.
func NewSolver(k kernel.Source, cacheBytes int) *Solver {
	// What shrinking leaves is at most half of the rows, and so a quarter of the kernel.
	part := cacheBytes / 6
	s := &Solver{
		all: &cache{budget: cacheBytes - 2*part}, given: &cache{budget: part}, active: &cache{budget: part},
		working: &cache{budget: 2 * valueBytes * workingRows * workingRows},
	}
	s.all.reset(k)
	return s
}

// Binary trains one machine. Each row has a cost, and if costs is nil they come from the options, with the
// positive rows as class 1. The start is nil or any α, such as the solution for another cost or kernel.
func (s *Solver) Binary(ctx context.Context, positive []bool, costs, start []float64, o Options) (Solution, error) {
	classes := make([]int, len(positive))
	for i, is := range positive {
		classes[i] = bit(is)
	}
	j, err := s.newJob(ctx, classes, 2, costs, o)
	if err != nil {
		return Solution{}, err
	}
	if start != nil && len(start) != len(classes) {
		return Solution{}, fmt.Errorf("the start must cover the kernel's %d rows", len(classes))
	}
	var solution Solution
	err = j.train(ctx, func(int) []float64 { return start }, func(_ int, p *problem, end Solution) {
		solution = end
		solution.Alpha = make([]float64, len(p.beta))
		for i, beta := range p.beta {
			solution.Alpha[i] = math.Abs(beta)
		}
	})
	return solution, err
}

func (s *Solver) readDiagonal(ctx context.Context) error {
	if s.diagonal != nil {
		return nil
	}
	const side = 16 // of the squares that are read: a source's cost for each call outweighs that many values
	k := s.all.source
	diagonal, square := make([]float32, 0, k.Len()), make([]float32, side*side)
	for rows := range slices.Chunk(upTo(k.Len()), side) {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := len(rows)
		k.Fill(matrix.Dense{Rows: n, Cols: n, Data: square[:n*n]}, rows, rows)
		for i := range n {
			diagonal = append(diagonal, square[i*n+i])
		}
	}
	if !matrix.Finite(diagonal) {
		return ErrNotFinite
	}
	s.diagonal = diagonal
	return nil
}

// upTo returns 0 to n−1.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
