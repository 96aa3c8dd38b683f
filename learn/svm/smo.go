package svm

import "example.com/kinema/internal/simd"

// smo is sequential minimal optimisation with the second-order choice of pairs of Fan, Chen and
// Lin, "Working Set Selection Using Second Order Information for Training SVM" (JMLR 2005).
// It works in float32, which is enough for one round: the next starts from a float64 gradient.
type smo struct {
	gradient   [workingRows]float32
	rise, fall [workingRows]float32 // 1 where β can move that way, and otherwise 0
}

// run improves the β of a problem whose kernel rows are all loaded, until its gap is within the target or it has
// taken limit steps. It returns their number, and leaves the problem's gradient as it was.
func (s *smo) run(p *problem, at standing, target float64, limit int) int {
	n := len(p.beta)
	gradient, rise, fall := s.gradient[:n], s.rise[:n], s.fall[:n]
	mark := func(i int) { rise[i], fall[i] = flag(p.canRise(i)), flag(p.canFall(i)) }
	for i, g := range p.gradient {
		// Only differences matter, and centring keeps the most of their digits.
		gradient[i] = float32(g - (at.top+at.bottom)/2)
		mark(i)
	}
	i := simd.SMOStep(gradient, rise, rise, rise, 0) // a step of nothing, to find the steepest row
	for steps := range limit {
		if i < 0 {
			return steps
		}
		ki := p.kernel.row(i)
		j, gap := simd.SMOPartner(gradient, fall, p.diagonal, ki, i)
		if j < 0 || float64(gap) <= target {
			return steps
		}
		slope := float64(gradient[i]) - float64(gradient[j])
		curvature := float64(p.diagonal[i]) + float64(p.diagonal[j]) - 2*float64(ki[j])
		step := p.transfer(i, j, slope, curvature)
		mark(i)
		mark(j)
		i = simd.SMOStep(gradient, rise, ki, p.kernel.row(j), float32(step))
	}
	return limit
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

func flag(is bool) float32 {
	if is {
		return 1
	}
	return 0
}
