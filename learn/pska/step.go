package pska

import (
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

const (
	// firstFraction is a half because both samples of a pair propose to close the same distance.
	firstFraction = 0.5
	// leastFraction is the shortest part of a proposed step that is tried.
	leastFraction = 1.0 / 512
	// shortening divides a step that failed. Each try builds a kernel and solves an SVM, so it is large.
	shortening = 4
	// leastGain is the share of the objective that a round must gain for another to follow.
	leastGain = 1e-3
)

// Step moves z towards the proposals, which hold one for each sample in order, and solves for α again.
//
// Each proposal assumed that α and the other samples would stay as they were, so the joint step is
// shortened until Eq. 6, with α solved again, falls. After an error the state is as it was.
func (s *State) Step(ctx context.Context, p *Problem, proposals []Proposal) error {
	if s.Done() {
		return nil
	}
	if len(proposals) != len(p.X) || slices.ContainsFunc(proposals, func(q Proposal) bool { return len(q.Drops) != len(s.Kernels) }) {
		return fmt.Errorf("a step needs a proposal from each of the %d samples", len(p.X))
	}
	next := make([]adapted, len(s.Kernels))
	err := parallel.For(ctx, len(next), func(k int) (err error) {
		next[k], err = s.advance(ctx, p, k, proposals)
		return err
	})
	if err != nil {
		return err
	}
	s.Kernels, s.indexes = next, nil
	s.Rounds++
	s.record(p)
	return nil
}

// record sums up the kernels in the state's report.
func (s *State) record(p *Problem) {
	var objective, moved float64
	s.Converged = true
	for _, a := range s.Kernels {
		objective, moved = objective+a.Objective, moved+float64(len(a.Drops.Entries.At))
		s.Beta, s.Converged = max(s.Beta, a.Beta), s.Converged && a.Stopped
	}
	s.Objectives = append(s.Objectives, objective)
	s.Sparsity = moved / float64(len(s.Kernels)*len(p.X)) / float64(p.width())
}

// advance returns kernel k after the longest step that lowers its objective, or marks it as stopped if none does.
func (s *State) advance(ctx context.Context, p *Problem, k int, proposals []Proposal) (adapted, error) {
	old := s.Kernels[k]
	if old.Stopped {
		return old, nil
	}
	values := matrix.New(len(p.X), len(p.X))
	for fraction := old.Fraction; fraction >= leastFraction; fraction /= shortening {
		trial := old
		trial.Drops, trial.Fraction = sparse{}, fraction
		for i, proposal := range proposals {
			trial.Drops.appendRow(old.Drops.row(i).toward(proposal.Drops[k], fraction))
		}
		if slices.Equal(trial.Drops.Entries.At, old.Drops.Entries.At) && slices.Equal(trial.Drops.Entries.By, old.Drops.Entries.By) {
			break
		}
		s.fillKernel(values, p, &trial.Drops)
		if !matrix.Finite(values.Data) { // a distance overflowed
			continue
		}
		trial.Beta = max(old.Beta, betaFor(values))
		if err := s.solveDamped(ctx, p, values, &trial); err != nil {
			return old, err
		}
		rival := old
		if trial.Objective < old.Objective && trial.Beta > old.Beta {
			// A larger β changes the objective by itself, so the old z gets it too.
			rival.Beta = trial.Beta
			s.fillKernel(values, p, &rival.Drops)
			if err := s.solveDamped(ctx, p, values, &rival); err != nil {
				return old, err
			}
		}
		if gain := min(old.Objective, rival.Objective) - trial.Objective; gain > 0 {
			trial.Stopped = gain < leastGain*old.Objective
			if fraction == old.Fraction {
				trial.Fraction = min(firstFraction, 2*fraction)
			}
			return trial, nil
		}
	}
	old.Stopped = true
	return old, nil
}

// fillKernel sets values to Eq. 3 among the training rows.
func (s *State) fillKernel(values matrix.Dense, p *Problem, drops *sparse) {
	p.adaptedSums(values, s.Options.Distance, drops)
	kernel.Exp(values.Data, values.Data, s.Options.Gamma)
}

// damp multiplies a kernel by e^−β off its diagonal, which is 1 (Sec. 2.3).
func damp(values matrix.Dense, beta float64) {
	simd.Affine(values.Data, float32(math.Exp(-beta)), values.Data, 0)
	for i := range values.Rows {
		values.Row(i)[i] = 1
	}
}

// solveDamped damps values by a's β, and solves a's machines on them.
func (s *State) solveDamped(ctx context.Context, p *Problem, values matrix.Dense, a *adapted) error {
	damp(values, a.Beta)
	return s.solve(ctx, p, svm.NewSolver(kernel.Stored(values), 4*len(values.Data)), a)
}

// solve replaces a's machines by the solutions of Eq. 7, starting from them, and sets its objective.
func (s *State) solve(ctx context.Context, p *Problem, solver *svm.Solver, a *adapted) error {
	costs := slices.Repeat([]float64{s.Options.Cost}, len(p.X))
	if s.Options.Weights != nil {
		for i, class := range p.Classes {
			costs[i] *= s.Options.Weights[class]
		}
	}
	starts, isPositive := a.Machines, make([]bool, len(p.X))
	a.Machines, a.Objective = nil, s.Price*a.Drops.total()
	for k, start := range starts {
		for i := range isPositive {
			isPositive[i] = p.sign(a.First+k, i) > 0
		}
		solution, err := solver.Binary(ctx, isPositive, costs, start.Alpha, svm.Options{})
		if err != nil {
			return err
		}
		a.Machines, a.Objective = append(a.Machines, solution), a.Objective+solution.Objective
	}
	return nil
}
