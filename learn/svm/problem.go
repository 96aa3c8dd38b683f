package svm

import (
	"context"
	"math"

	"example.com/kinema/learn/matrix"
)

// problem is the dual of the soft-margin SVM, Eq. 7 of Antic and Ommer (ICCV 2015) with a cost for each row:
//
//	maximise Σ_i α_i − ½ Σ_ij y_i·y_j·α_i·α_j·K_ij   subject to   Σ_i y_i·α_i = 0,  0 ≤ α_i ≤ C_i
//
// It is held in terms of β_i = y_i·α_i, which leaves the labels only in the bounds and the gradient:
//
//	maximise yᵀβ − ½ βᵀKβ   subject to   Σ_i β_i = 0,  low_i ≤ β_i ≤ high_i
//
// The gradient is y − Kβ. At the optimum, no β_i that can rise has a larger gradient than
// any that can fall. If K is indefinite, that marks a stationary point, which may not be the best.
//
// Fixing some of the β leaves a problem of the same form in the rest.
type problem struct {
	kernel          *cache
	diagonal        []float32
	beta, low, high []float64
	gradient        []float64

	// The objective is measured from a point at which the gradient is known:
	// for a whole problem, from β = 0, where it is y, and for a part, from where that began.
	origin, slope []float64
}

// reset makes p the problem of telling one class from the rest, at β = 0. It reuses p's memory.
func (p *problem) reset(k *cache, diagonal []float32, classes []int, class int, costs []float64) {
	if p.kernel == nil {
		column := func() []float64 { return make([]float64, len(classes)) }
		*p = problem{k, diagonal, column(), column(), column(), column(), column(), column()}
	}
	clear(p.beta)
	for i, cost := range costs {
		positive := float64(bit(classes[i] == class))
		p.slope[i], p.high[i], p.low[i] = 2*positive-1, positive*cost, (positive-1)*cost
	}
	copy(p.gradient, p.slope)
}

// part returns a copy of the problem in the given rows alone, whose kernel k must serve.
func (p *problem) part(k *cache, rows []int) *problem {
	return &problem{
		kernel: k, diagonal: matrix.Pick(p.diagonal, rows),
		beta: matrix.Pick(p.beta, rows), low: matrix.Pick(p.low, rows), high: matrix.Pick(p.high, rows), gradient: matrix.Pick(p.gradient, rows),
		origin: matrix.Pick(p.beta, rows), slope: matrix.Pick(p.gradient, rows),
	}
}

func (p *problem) canRise(i int) bool { return p.beta[i] < p.high[i] }
func (p *problem) canFall(i int) bool { return p.beta[i] > p.low[i] }
func (p *problem) free(i int) bool    { return p.canRise(i) && p.canFall(i) }

// set sets β in the given rows, which are in order or nil for all, and returns the change that the gradient is owed.
func (p *problem) set(rows []int, beta []float64) change {
	c := change{gradient: p.gradient}
	for i, b := range beta {
		if rows != nil {
			i = rows[i]
		}
		if b != p.beta[i] {
			c.rows, c.falls = append(c.rows, i), append(c.falls, p.beta[i]-b)
			p.beta[i] = b
		}
	}
	return c
}

// move sets β and updates the gradient. It returns the rows that changed.
func (p *problem) move(ctx context.Context, rows []int, beta []float64) ([]int, error) {
	c := p.set(rows, beta)
	return c.rows, p.kernel.apply(ctx, c)
}

// bit is 1 for true. Whether a row can move is as good as random, so loops over rows compute with it and do not branch.
func bit(is bool) (one int) {
	if is {
		one = 1
	}
	return one
}

// barred, at a false bit, sinks a score below every other.
var barred = [2]float64{math.Inf(-1), 0}

// standing is how near β is to the optimum.
type standing struct {
	top       float64 // the largest gradient of a β that can rise
	bottom    float64 // the smallest of one that can fall
	objective float64 // less its value at the origin
}

func (s standing) gap() float64 { return max(s.top-s.bottom, 0) }

func (p *problem) standing() (standing, error) {
	top, bottom, twice := math.Inf(-1), math.Inf(1), 0.0
	for i, g := range p.gradient {
		if g+barred[bit(p.canRise(i))] > top {
			top = g
		}
		if g-barred[bit(p.canFall(i))] < bottom {
			bottom = g
		}
		twice += (p.beta[i] - p.origin[i]) * (p.slope[i] + g)
	}
	// Even times zero, a gradient that is not finite spoils the sum.
	if math.IsNaN(twice) || math.IsInf(twice, 0) {
		return standing{}, ErrNotFinite
	}
	return standing{top, bottom, twice / 2}, nil
}

// bias returns the machine's. A free row lies on the margin, which fixes it. Without one, any from top to bottom is optimal.
func (p *problem) bias(at standing) float64 {
	var free, sum float64
	for i, g := range p.gradient {
		is := float64(bit(p.canRise(i)) & bit(p.canFall(i)))
		free, sum = free+is, sum+is*g
	}
	switch {
	case free > 0:
		return sum / free
	case math.IsInf(at.top, 0): // no positive row
		return -1
	case math.IsInf(at.bottom, 0):
		return 1
	}
	return (at.top + at.bottom) / 2
}
