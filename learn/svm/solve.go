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
	workingRows = 512  // in a working set, whose kernel then fits a level-2 cache
	roundShare  = 0.2  // a round ends when its rows' gap is this share of the whole gap,
	roundSteps  = 4096 // or after this many steps, since other rows are by then more worth moving
	shrinkEvery = 8    // rounds: an easy problem is solved before shrinking could repay its cost
	shrunkShare = 0.05 // the rows set aside are looked at again when the gap has fallen to this share
)

// patience is how many rounds in a row may neither raise the objective nor narrow
// the gap, beyond their best so far, before rounding is taken to be all that moves.
const patience = 8

// descent is one solve in progress. It goes in rounds: [smo] improves a small working set, and then the
// gradient of every row is updated at once, from kernel rows that are computed in batches.
type descent struct {
	*Solver
	limit, steps int
}

// solve maximises the problem, starting from its β.
func (s *Solver) solve(ctx context.Context, p *problem, o Options) (Solution, error) {
	d, whole := descent{Solver: s, limit: o.MaxIterations}, newProgress()
	for {
		at, active, err := d.rounds(ctx, p, o.Tolerance, whole)
		if err != nil {
			return Solution{}, err
		}
		if active == nil {
			solution := p.solution(at)
			solution.Iterations, solution.Converged = d.steps, at.gap() <= o.Tolerance
			return solution, nil
		}
		if err := d.shrunk(ctx, p, active, max(o.Tolerance, shrunkShare*at.gap())); err != nil {
			return Solution{}, err
		}
	}
}

// shrunk improves the active rows alone, dropping more as they settle, and then brings the whole problem up to date.
func (d *descent) shrunk(ctx context.Context, whole *problem, active []int, target float64) error {
	p, rows, beta := whole, upTo(len(whole.beta)), slices.Clone(whole.beta)
	for active != nil {
		rows = matrix.Pick(rows, active)
		d.active.narrow(d.all, rows)
		p = p.part(d.active, active)
		var err error
		if _, active, err = d.rounds(ctx, p, target, newProgress()); err != nil {
			return err
		}
		for at, i := range rows {
			beta[i] = p.beta[at]
		}
	}
	_, err := whole.move(ctx, upTo(len(beta)), beta)
	return err
}

// rounds runs until the gap is within the target or cannot be narrowed, or until
// most rows have settled. Only then does it return any rows: those that have not.
func (d *descent) rounds(ctx context.Context, p *problem, target float64, best *progress) (standing, []int, error) {
	var moved []int
	for round := 1; ; round++ {
		at, err := p.standing()
		if err = cmp.Or(ctx.Err(), err); err != nil || at.gap() <= target || d.steps >= d.limit || best.stalled(at) {
			return at, nil, err
		}
		if round%shrinkEvery == 0 && len(p.beta) > workingRows/2 {
			if active := p.unsettled(at); len(active) <= len(p.beta)/2 {
				return at, active, nil
			}
		}
		if moved, err = d.round(ctx, p, at, p.workingSet(at, moved), target); err != nil {
			return at, nil, err
		}
	}
}

// round improves the rows of a working set, and returns those that moved.
func (d *descent) round(ctx context.Context, p *problem, at standing, set []int, target float64) ([]int, error) {
	d.working.narrow(p.kernel, set)
	if err := d.working.load(ctx, upTo(len(set))); err != nil {
		return nil, err
	}
	// Aiming a little below the target keeps rounding from ending a round before its first step.
	const aim = 0.9
	part := p.part(d.working, set)
	d.steps += d.smo.run(part, at, max(aim*target, roundShare*at.gap()), min(roundSteps, d.limit-d.steps))
	return p.move(ctx, set, part.beta)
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
