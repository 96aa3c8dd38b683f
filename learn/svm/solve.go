package svm

import (
	"cmp"
	"context"
)

const (
	maxWorking  = workingRows
	workingRows = 256
	keepShare   = 0.5
	reach       = 0.0
	roundGain   = 0.1
	roundSteps  = 8
	shrunkGain  = 0.03
	shrinkEvery = 4
)

// descent is one solve in progress. It goes in rounds: [smo] improves a small working set, and then the
// gradient of every row is updated at once, from kernel rows that are computed in batches.
type descent struct {
	*Solver
	Options
	steps   int
	stalled bool // a round changed nothing
}

func (d *descent) finished(e extremes, target float64) bool {
	return e.gap() <= target || d.steps >= d.MaxIterations || d.stalled
}

// solve maximises the problem, starting from its β.
func (s *Solver) solve(ctx context.Context, p *problem, o Options) (Solution, error) {
	d := descent{Solver: s, Options: o}
	for {
		e, active, err := d.rounds(ctx, p, o.Tolerance)
		if err != nil {
			return Solution{}, err
		}
		if active == nil {
			solution := p.solution(e)
			solution.Iterations, solution.Converged = d.steps, e.gap() <= o.Tolerance
			return solution, nil
		}
		if err := d.shrunk(ctx, p, active, max(o.Tolerance, shrunkGain*e.gap())); err != nil {
			return Solution{}, err
		}
	}
}

// shrunk improves the active rows alone, dropping more as they settle, and then brings the whole problem up to date.
func (d *descent) shrunk(ctx context.Context, whole *problem, active []int, target float64) error {
	p, rows, beta := whole, upTo(len(whole.beta)), append([]float64(nil), whole.beta...)
	for active != nil {
		rows = pick(rows, active)
		d.active.narrow(d.all, rows)
		p = p.part(d.active, active)
		var err error
		if _, active, err = d.rounds(ctx, p, target); err != nil {
			return err
		}
		for at, i := range rows {
			beta[i] = p.beta[at]
		}
	}
	_, err := whole.move(ctx, upTo(len(beta)), beta)
	return err
}

// rounds runs until the solve is finished, or until most rows have settled, when it returns those that have not.
func (d *descent) rounds(ctx context.Context, p *problem, target float64) (extremes, []int, error) {
	var moved []int
	for round := 1; ; round++ {
		e, err := p.extremes()
		if err = cmp.Or(ctx.Err(), err); err != nil || d.finished(e, target) {
			return e, nil, err
		}
		if round%shrinkEvery == 0 && len(p.beta) > workingRows {
			if active := p.unsettled(e); len(active) <= len(p.beta)/2 {
				return e, active, nil
			}
		}
		set := p.workingSet(e, moved)
		d.working.narrow(p.kernel, set)
		if err := d.working.load(ctx, upTo(len(set))); err != nil {
			return e, nil, err
		}
		part := p.part(d.working, set)
		// Aiming a little below the target keeps rounding from ending a round before its first step.
		d.steps += d.smo.run(part, e, max(0.9*target, roundGain*e.gap()), min(roundSteps*workingRows, d.MaxIterations-d.steps))
		if moved, err = p.move(ctx, set, part.beta); err != nil {
			return e, nil, err
		}
		d.stalled = len(moved) == 0
	}
}
