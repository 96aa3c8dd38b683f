package svm

import (
	"context"
	"math"
)

// snap is how near, relatively, an α must be to its cost to count as on it. It allows for storage as float32.
const snap = 1e-6

// warm moves each problem from β = 0 to the best feasible multiple of its start, after repairing it.
// A solution for one cost is thus scaled to suit another.
func warm(ctx context.Context, team []*problem, starts [][]float64) error {
	var changes []change
	for member, p := range team {
		if beta := p.stretch(starts[member]); beta != nil {
			p.balance(beta)
			changes = append(changes, p.set(nil, beta))
		}
	}
	if changes == nil {
		return nil
	}
	if err := team[0].kernel.apply(ctx, changes...); err != nil {
		return err
	}
	for _, p := range team {
		p.rescale(1)
	}
	return nil
}

// rescale multiplies a whole problem's costs, and moves to the best feasible multiple of β. It reads no kernel value.
func (p *problem) rescale(by float64) {
	// At t·β the objective is t·linear − ½t²·quadratic.
	var linear, quadratic float64
	y, t := p.slope, by
	for i, b := range p.beta {
		linear += b * y[i]
		quadratic += b * (y[i] - p.gradient[i])
	}
	if by*quadratic > linear {
		t = linear / quadratic
	}
	for i := range p.beta {
		p.beta[i], p.low[i], p.high[i] = t*p.beta[i], by*p.low[i], by*p.high[i]
		p.gradient[i] = y[i] - t*(y[i]-p.gradient[i])
	}
}

// stretch returns as β the largest multiple of α that is within the bounds, or nil if
// nothing of α can be used. A negative α, or one whose row has no cost, counts as zero.
func (p *problem) stretch(alpha []float64) []float64 {
	shares, largest := make([]float64, len(alpha)), 0.0
	for i, a := range alpha {
		if cost := p.high[i] - p.low[i]; a > 0 && cost > 0 {
			shares[i] = min(a/cost, math.MaxFloat64)
			largest = max(largest, shares[i])
		}
	}
	if largest == 0 {
		return nil
	}
	beta := make([]float64, len(alpha))
	for i, share := range shares {
		beta[i] = p.high[i] + p.low[i]
		if share /= largest; share < 1-snap {
			beta[i] *= share
		}
	}
	return beta
}

// balance makes β sum to zero by taking from the heavier class: from rows off their bounds first.
func (p *problem) balance(beta []float64) {
	excess := 0.0
	for _, b := range beta {
		excess += b
	}
	for _, bounded := range []bool{false, true} {
		for i, b := range beta {
			if b*excess > 0 && (b == p.high[i]+p.low[i]) == bounded {
				taken := math.Copysign(min(math.Abs(b), math.Abs(excess)), b)
				beta[i], excess = b-taken, excess-taken
			}
		}
	}
}
