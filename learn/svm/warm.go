package svm

import (
	"context"
	"math"
)

// snap is how near, relatively, an α must be to its cost to count as on it. It allows for storage as float32.
const snap = 1e-6

// warm moves from β = 0 to the best feasible multiple of a start, after repairing it.
// A solution for one cost is thus scaled to suit another.
func (p *problem) warm(ctx context.Context, alpha []float64) error {
	beta := p.stretch(alpha)
	if beta == nil {
		return nil
	}
	p.balance(beta)
	if _, err := p.move(ctx, upTo(len(beta)), beta); err != nil {
		return err
	}
	// At t·β the objective is t·linear − ½t²·quadratic.
	var linear, quadratic float64
	y := p.slope
	for i, b := range beta {
		linear += b * y[i]
		quadratic += b * (y[i] - p.gradient[i])
	}
	if quadratic > linear {
		t := linear / quadratic
		for i := range beta {
			p.beta[i] *= t
			p.gradient[i] = y[i] - t*(y[i]-p.gradient[i])
		}
	}
	return nil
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
