package svm

import (
	"context"
	"math"

	"example.com/kinema/internal/simd"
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

// newProblem returns the problem at β = 0.
func newProblem(k *cache, diagonal []float32, positive []bool, costs []float64) *problem {
	column := func() []float64 { return make([]float64, len(positive)) }
	p := &problem{k, diagonal, column(), column(), column(), column(), column(), column()}
	for i, is := range positive {
		if cost := min(costs[i], maxCost); is {
			p.gradient[i], p.high[i] = 1, cost
		} else {
			p.gradient[i], p.low[i] = -1, -cost
		}
	}
	copy(p.slope, p.gradient)
	return p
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

// move sets β in the given rows and updates the gradient. It returns the rows that changed.
func (p *problem) move(ctx context.Context, rows []int, beta []float64) ([]int, error) {
	var (
		moved []int
		falls []float64
	)
	for at, i := range rows {
		if beta[at] != p.beta[i] {
			moved, falls = append(moved, i), append(falls, p.beta[i]-beta[at])
			p.beta[i] = beta[at]
		}
	}
	values := make([][]float32, min(len(moved), p.kernel.capacity, workingRows))
	for first := 0; first < len(moved); first += len(values) {
		some := moved[first:min(first+len(values), len(moved))]
		if err := p.kernel.load(ctx, some); err != nil {
			return nil, err
		}
		for at, i := range some {
			values[at] = p.kernel.row(i)
		}
		simd.AddRows(p.gradient, values[:len(some)], falls[first:])
	}
	return moved, nil
}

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
		if g > top && p.canRise(i) {
			top = g
		}
		if g < bottom && p.canFall(i) {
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

// solution reads off α and the bias.
func (p *problem) solution(at standing) Solution {
	s := Solution{Alpha: make([]float64, len(p.beta)), Objective: at.objective, Gap: at.gap()}
	var free, sum float64
	for i, beta := range p.beta {
		s.Alpha[i] = math.Abs(beta)
		if p.free(i) {
			free, sum = free+1, sum+p.gradient[i]
		}
	}
	// A free row lies on the margin, which fixes the bias. Without one, any bias from top to bottom is optimal.
	switch {
	case free > 0:
		s.Bias = sum / free
	case math.IsInf(at.top, 0): // no positive row
		s.Bias = -1
	case math.IsInf(at.bottom, 0):
		s.Bias = 1
	default:
		s.Bias = (at.top + at.bottom) / 2
	}
	return s
}
