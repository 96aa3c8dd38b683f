package svm

import (
	"context"
	"slices"

	"example.com/kinema/internal/simd"
)

// smo is sequential minimal optimisation with the second-order choice of pairs of Fan, Chen and
// Lin, "Working Set Selection Using Second Order Information for Training SVM" (JMLR 2005).
// It works in float32, which is enough for one round: the next starts from a float64 gradient.
type smo struct {
	problem              // with a β of its own
	shifted    []float32 // the gradient, less centre
	centre     float64
	rise, fall []float32 // 1 where β can move that way, and otherwise 0
}

// begin takes up a problem, which it does not change, and returns the steepest row.
func (s *smo) begin(p *problem, at standing) int {
	n, room := len(p.beta), s.beta[:0]
	s.problem = *p
	room = append(room, p.beta...)
	s.beta = room
	for _, column := range []*[]float32{&s.shifted, &s.rise, &s.fall} {
		*column = slices.Grow((*column)[:0], n)[:n]
	}
	// Only differences matter, and centring keeps the most of their digits.
	s.centre = (at.top + at.bottom) / 2
	for i, g := range p.gradient {
		s.shifted[i] = float32(g - s.centre)
		s.mark(i)
	}
	return simd.SMOStep(s.shifted, s.rise, s.rise, s.rise, 0) // a step of nothing
}

// hand gives the problem that was improved its new β, and its gradient as it is known here.
func (s *smo) hand(p *problem) {
	copy(p.beta, s.beta)
	for i, g := range s.shifted {
		p.gradient[i] = float64(g) + s.centre
	}
}

func (s *smo) mark(i int) {
	s.rise[i], s.fall[i] = float32(bit(s.canRise(i))), float32(bit(s.canFall(i)))
}

// run improves a copy of a problem's β until its gap is within the target, or it has taken limit steps. It returns their number.
func (s *smo) run(ctx context.Context, p *problem, at standing, target float64, limit int) (int, error) {
	i, k := s.begin(p, at), p.kernel
	for steps := range limit {
		if i < 0 {
			return steps, nil
		}
		if !k.has(i) {
			if err := k.load(ctx, s.likely(i)); err != nil {
				return steps, err
			}
		}
		j, gap := simd.SMOPartner(s.shifted, s.fall, p.diagonal, k.row(i), i)
		if j < 0 || float64(gap) <= target {
			return steps, nil
		}
		if !k.has(j) {
			if err := k.load(ctx, s.likely(i, j)); err != nil {
				return steps, err
			}
		}
		ki := k.row(i)
		slope := float64(s.shifted[i]) - float64(s.shifted[j])
		curvature := float64(p.diagonal[i]) + float64(p.diagonal[j]) - 2*float64(ki[j])
		step := s.transfer(i, j, slope, curvature)
		s.mark(i)
		s.mark(j)
		i = simd.SMOStep(s.shifted, s.rise, ki, k.row(j), float32(step))
	}
	return limit, nil
}

// likely adds to some rows those that later steps will probably need, since a batch is computed far faster than
// its rows one by one: the worst violators of each direction in each stretch of rows, among those not in the cache.
func (s *smo) likely(rows ...int) []int {
	const stretches = 15 // with the rows that are needed now, at most 32 in all
	for nth := range stretches {
		rising, falling := -1, -1
		// The gradient was centred on the likely bias.
		var top, bottom float32
		for i := nth * len(s.beta) / stretches; i < (nth+1)*len(s.beta)/stretches; i++ {
			if g := s.shifted[i] * s.rise[i]; g > top && !s.kernel.has(i) {
				rising, top = i, g
			}
			if g := s.shifted[i] * s.fall[i]; g < bottom && !s.kernel.has(i) {
				falling, bottom = i, g
			}
		}
		for _, i := range []int{rising, falling} {
			if i >= 0 && !slices.Contains(rows, i) {
				rows = append(rows, i)
			}
		}
	}
	return rows
}

// transfer moves the best amount from β_j to β_i, and returns it.
// Where the objective does not curve down, that is as much as the bounds allow.
func (p *problem) transfer(i, j int, slope, curvature float64) float64 {
	above, below := p.high[i]-p.beta[i], p.beta[j]-p.low[j]
	step := min(above, below)
	if slope < step*curvature {
		step = slope / curvature
	}
	p.beta[i] += step
	p.beta[j] -= step
	// Rounding must leave a β neither beyond its bound nor a hair's breadth from it.
	if step == above || p.beta[i] > p.high[i] {
		p.beta[i] = p.high[i]
	}
	if step == below || p.beta[j] < p.low[j] {
		p.beta[j] = p.low[j]
	}
	return step
}
