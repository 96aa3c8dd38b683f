package svm

import (
	"context"
	"math"

	"example.com/kinema/internal/simd"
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
	y               []float64
	beta, low, high []float64
	gradient        []float64
}

// newProblem returns the problem at β = 0.
func newProblem(k *cache, diagonal []float32, positive []bool, costs []float64) *problem {
	column := func() []float64 { return make([]float64, len(positive)) }
	p := &problem{k, diagonal, column(), column(), column(), column(), column()}
	for i, is := range positive {
		if cost := min(costs[i], maxCost); is {
			p.y[i], p.high[i] = 1, cost
		} else {
			p.y[i], p.low[i] = -1, -cost
		}
	}
	copy(p.gradient, p.y)
	return p
}

// part returns a copy of the problem in the given rows alone, whose kernel k must serve.
func (p *problem) part(k *cache, rows []int) *problem {
	return &problem{
		k, pick(p.diagonal, rows), pick(p.y, rows),
		pick(p.beta, rows), pick(p.low, rows), pick(p.high, rows), pick(p.gradient, rows),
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

// extremes are the largest gradient of a β that can rise and the smallest of one that can fall.
type extremes struct{ top, bottom float64 }

func (e extremes) gap() float64 { return max(e.top-e.bottom, 0) }

func (p *problem) extremes() (extremes, error) {
	e, total := extremes{math.Inf(-1), math.Inf(1)}, 0.0
	for i, g := range p.gradient {
		if g > e.top && p.canRise(i) {
			e.top = g
		}
		if g < e.bottom && p.canFall(i) {
			e.bottom = g
		}
		total += g
	}
	if math.IsNaN(total) || math.IsInf(total, 0) {
		return e, ErrNotFinite
	}
	return e, nil
}

// solution reads off α, the bias and the objective.
func (p *problem) solution(e extremes) Solution {
	s := Solution{Alpha: make([]float64, len(p.beta)), Gap: e.gap()}
	var free, sum float64
	for i, beta := range p.beta {
		s.Alpha[i] = math.Abs(beta)
		s.Objective += beta * (p.y[i] + p.gradient[i]) / 2
		if p.free(i) {
			free, sum = free+1, sum+p.gradient[i]
		}
	}
	// A free row lies on the margin, which fixes the bias. Without one, any bias between the extremes is optimal.
	noneRise, noneFall := math.IsInf(e.top, 0), math.IsInf(e.bottom, 0)
	switch {
	case free > 0:
		s.Bias = sum / free
	case noneRise: // no positive row
		s.Bias = -1
	case noneFall:
		s.Bias = 1
	default:
		s.Bias = (e.top + e.bottom) / 2
	}
	return s
}
