package pska

import (
	"math"
	"slices"
	"sync"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// The joint step takes only a part of each proposal, so solving Eq. 8 more exactly than this is wasted:
// with three or four times as many of each, Eq. 6 ends no lower.
const (
	maxLinearisations = 3
	maxGradientSteps  = 5
	// enoughGain is the share of the gain so far below which an iteration ends its loop.
	enoughGain = 0.02
	// maxShortenings bounds the search for a gradient step's length, which shrinks fourfold each time.
	maxShortenings = 12
)

// subproblem is the part of Eq. 6 that depends on one sample's u = 1 − z:
//
//	λ Σₗ uₗ + Σⱼ wⱼ·exp(−γ(sumsⱼ − Σₗ uₗ·termsₗⱼ)),  0 ≤ u ≤ 1    (Eq. 8)
//
// The paper prints Eq. 8 without αᵢ, and with a ½ that Eq. 6's double sum cancels.
// The terms with w > 0 and the λ term are the convex function g, and the rest are −h.
type subproblem struct {
	gamma         float64
	price         float32
	terms         matrix.Dense // z_jl·d(x_il, x_jl), by active column l and other support vector j
	sums, weights []float32
	convex        int       // how many weights, from the first, are positive
	values        []float32 // of each term of the sum over j, at the last u evaluated
}

// spareSubproblems saves allocating the terms afresh for every sample and machine.
var spareSubproblems = sync.Pool{New: func() any { return new(subproblem) }}

func newSubproblem(active, others int, gamma, price float64) *subproblem {
	s := spareSubproblems.Get().(*subproblem)
	*s = subproblem{
		gamma: gamma, price: float32(price),
		terms: matrix.Dense{Rows: active, Cols: others, Data: slices.Grow(s.terms.Data[:0], active*others)[:active*others]},
		sums:  make([]float32, others), weights: make([]float32, others), values: make([]float32, others),
	}
	return s
}

func (s *subproblem) release() { spareSubproblems.Put(s) }

// evaluate returns Σₗ slopeₗ·uₗ plus the first n terms of the sum over j.
func (s *subproblem) evaluate(u, slope []float32, n int) float64 {
	values := s.values[:n]
	simd.Filter(values, s.terms.Data, s.terms.Cols, u)
	simd.Affine(values, -1, values, 0)
	simd.Axpy(values, 1, s.sums)
	simd.Floor(values)
	kernel.Exp(values, values, s.gamma)
	total := float64(simd.Dot(u, slope)) + float64(simd.Dot(values, s.weights))
	simd.Mul(values, values, s.weights)
	return total
}

// gradient sets dst to slope plus the gradient of the terms from ≤ j < to, at the last u evaluated.
func (s *subproblem) gradient(dst, slope []float32, from, to int) {
	for l := range dst {
		dst[l] = slope[l] + float32(s.gamma)*simd.Dot(s.values[from:to], s.terms.Row(l)[from:to])
	}
}

// minimise improves u by the concave-convex procedure: −h is replaced by its tangent, and the rest is minimised (Eq. 9).
func (s *subproblem) minimise(u []float32) {
	prices, slope := slices.Repeat([]float32{s.price}, len(u)), make([]float32, len(u))
	all := len(s.weights)
	first := s.evaluate(u, prices, all)
	last := first
	for range maxLinearisations {
		s.gradient(slope, prices, s.convex, all)
		s.descend(u, slope)
		value := s.evaluate(u, prices, all)
		if !(last-value > enoughGain*(first-value)) {
			return
		}
		last = value
	}
}

// descend solves Eq. 9 from u by Nesterov's accelerated projected gradient, and stops before any step that would go uphill.
func (s *subproblem) descend(u, slope []float32) {
	ahead, next, gradient := slices.Clone(u), make([]float32, len(u)), make([]float32, len(u))
	first := s.evaluate(u, slope, s.convex)
	last, atAhead := first, first
	var length float32
	for step := range maxGradientSteps {
		s.gradient(gradient, slope, 0, s.convex)
		if step == 0 {
			if length = crossingLength(u, gradient); length == 0 {
				return
			}
		}
		var value float64
		for range maxShortenings {
			bound := atAhead + project(next, ahead, gradient, length)
			if value = s.evaluate(next, slope, s.convex); value <= bound {
				break
			}
			length /= 4
		}
		if !(value < last) {
			return
		}
		momentum := float32(step) / float32(step+3)
		for l := range u {
			ahead[l], u[l] = unit(next[l]+momentum*(next[l]-u[l])), next[l]
		}
		if last-value <= enoughGain*(first-value) {
			return
		}
		last, atAhead = value, s.evaluate(ahead, slope, s.convex)
	}
}

// crossingLength returns the step length at which the average entry that is free to move crosses its whole range, or 0 if none is free.
func crossingLength(u, gradient []float32) float32 {
	var free, sum float64
	for l, g := range gradient {
		if g < 0 && u[l] < 1 || g > 0 && u[l] > 0 {
			free, sum = free+1, sum+math.Abs(float64(g))
		}
	}
	if free == 0 {
		return 0
	}
	return float32(min(free/sum, math.MaxFloat32))
}

// project sets dst to a gradient step from u, kept within 0 to 1. It returns the change
// that the objective stays under if the step is short enough for its curvature.
func project(dst, u, gradient []float32, length float32) float64 {
	var linear, squared float64
	for l, g := range gradient {
		dst[l] = unit(u[l] - length*g)
		move := float64(dst[l] - u[l])
		linear, squared = linear+float64(g)*move, squared+move*move
	}
	return linear + squared/(2*float64(length))
}

// unit limits a value to 0 to 1. The built-in min and max take several times as long, for their care of NaN.
func unit(v float32) float32 {
	if v < 0 {
		return 0
	}
	if v > 1 {
		return 1
	}
	return v
}
