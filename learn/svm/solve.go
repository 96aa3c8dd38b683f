package svm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/kinema/learn/matrix"
)

// The shape of a solve. Its time changes little when any of these is halved or doubled.
const (
	wholeRows   = 4096 // up to which a step looks at every row, since that costs less than copying out a working set's kernel
	wholeSteps  = 2    // a round of those takes a step for every so many rows
	workingRows = 512  // in a working set, whose kernel then fits a level-2 cache
	roundShare  = 0.2  // a round on one ends when its rows' gap is this share of the whole gap,
	roundSteps  = 4096 // or after this many steps, since other rows are by then more worth moving
	shrinkEvery = 8    // such rounds: an easy problem is solved before shrinking could repay its cost
	shrunkShare = 0.05 // the rows set aside are looked at again when the gap has fallen to this share
	leastShrunk = 256  // rows: a step on fewer is mostly overhead
)

// looseTolerance is a hundred times the error that many rounds leave in a float32 gradient, which is then good enough.
const looseTolerance = 1e-2

// patience is how many rounds in a row may neither raise the objective nor narrow
// the gap, beyond their best so far, before rounding is taken to be all that moves.
const patience = 8

// descent is one machine's solve in progress. It goes in rounds: [smo] improves all the rows or a small working
// set of them, and then the gradient of every row is updated at once, from kernel rows that are computed in batches.
type descent struct {
	*job
	steps int
}

// over reports whether there is no more to do for a problem, and records its progress.
func (d *descent) over(at standing, target float64, best *progress) bool {
	return at.gap() <= target || d.steps >= d.MaxIterations || best.stalled(at)
}

// solution is all but α.
func (d *descent) solution(p *problem, at standing) Solution {
	return Solution{Bias: p.bias(at), Objective: at.objective, Gap: at.gap(), Iterations: d.steps, Converged: at.gap() <= d.Tolerance}
}

// solve maximises the problem, starting from its β, until its gap is within the target or cannot be narrowed.
func (d *descent) solve(ctx context.Context, p *problem, target float64) (standing, error) {
	for best := newProgress(); ; {
		at, active, err := d.rounds(ctx, p, target, best)
		if err != nil || active == nil {
			return at, err
		}
		if err := d.shrunk(ctx, p, active, max(target, shrunkShare*at.gap())); err != nil {
			return at, err
		}
	}
}

// shrunk improves the active rows alone, dropping more as they settle, and then brings the whole problem up to date.
func (d *descent) shrunk(ctx context.Context, whole *problem, active []int, target float64) error {
	p, rows, beta := whole, upTo(len(whole.beta)), slices.Clone(whole.beta)
	for active != nil {
		rows = matrix.Pick(rows, active)
		d.active.narrow(whole.kernel, rows)
		p = p.part(d.active, active)
		var err error
		if _, active, err = d.rounds(ctx, p, target, newProgress()); err != nil {
			return err
		}
		for at, i := range rows {
			beta[i] = p.beta[at]
		}
	}
	_, err := whole.move(ctx, nil, beta)
	return err
}

// rounds runs until the gap is within the target or cannot be narrowed, or until
// most rows have settled. Only then does it return any rows: those that have not.
func (d *descent) rounds(ctx context.Context, p *problem, target float64, best *progress) (standing, []int, error) {
	var moved []int
	whole := len(p.beta) <= wholeRows
	for round := 1; ; round++ {
		at, err := p.standing()
		if err = cmp.Or(ctx.Err(), err); err != nil || d.over(at, target, best) {
			return at, nil, err
		}
		if len(p.beta) > leastShrunk && (whole && round > 1 || round%shrinkEvery == 0) {
			if active := p.unsettled(at); len(active) <= len(p.beta)/2 {
				return at, active, nil
			}
		}
		if moved, err = d.round(ctx, p, at, moved, target); err != nil {
			return at, nil, err
		}
	}
}

// round improves some rows, given those that the last round moved, and returns those that it moved.
func (d *descent) round(ctx context.Context, p *problem, at standing, moved []int, target float64) ([]int, error) {
	// Aiming a little below the target keeps rounding from ending a round before its first step.
	const aim = 0.9
	part, target, limit := p, aim*target, max(len(p.beta)/wholeSteps, leastShrunk)
	var set []int
	if len(p.beta) > wholeRows {
		set = p.workingSet(at, moved)
		d.working.narrow(p.kernel, set)
		if err := d.working.load(ctx, upTo(len(set))); err != nil {
			return nil, err
		}
		part, target, limit = p.part(d.working, set), max(target, roundShare*at.gap()), roundSteps
	}
	steps, err := d.smo.run(ctx, part, at, target, min(limit, d.MaxIterations-d.steps))
	if d.steps += steps; err != nil {
		return nil, err
	}
	if set == nil && d.Tolerance >= looseTolerance {
		d.smo.hand(p)
		return nil, nil
	}
	return p.move(ctx, set, d.smo.beta)
}

// progress is the best that a problem's rounds have reached.
type progress struct {
	objective, gap float64
	idle           int // rounds since either improved
}

func newProgress() *progress { return &progress{objective: math.Inf(-1), gap: math.Inf(1)} }

// stalled records a round, and reports whether patience has run out.
func (p *progress) stalled(at standing) bool {
	p.idle++
	if at.objective > p.objective || at.gap() < p.gap {
		*p = progress{objective: max(p.objective, at.objective), gap: min(p.gap, at.gap())}
	}
	return p.idle >= patience
}
