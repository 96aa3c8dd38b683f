package pska

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

// A Learner learns reliabilities from the labels, in rounds. A round proposes
// for each of its pieces and then takes one step. It survives encoding/gob.
type Learner interface {
	// Pieces returns how many proposals make a round.
	Pieces(p *Problem) int
	// Propose searches one piece. It is safe to call concurrently, but not during Step.
	Propose(p *Problem, piece int) Proposal
	// Step ends a round, given a proposal for each piece in order.
	Step(ctx context.Context, p *Problem, proposals []Proposal) error
	// Status says how far learning has come.
	Status() Status
	// Classifier returns the result, once the status is done.
	Classifier(p *Problem) *Classifier
}

// Status is how far a [Learner] has come.
type Status struct {
	// Done is whether it has stopped, and Converged whether that was not at its limit of rounds.
	Done, Converged bool
	// Objectives is the SVMs' objective plus any penalty, at the start and after each round.
	Objectives []float64
	// Sparsity is the share of the training rows' entries that have z < 1. It is 0 for localised kernels.
	Sparsity float64
}

// A Method is a kind of [Learner], with the options that it reads beyond those of the SVM.
type Method struct {
	Start func(ctx context.Context, p *Problem, o Options) (Learner, error)
	// Lambdas and Sparsities are the values that cross-validation should try, gentlest
	// first, where zero is the default. They are nil if the method has no such option.
	Lambdas, Sparsities []float64
	// Shares and Banded are whether it reads [Options.Shared] and [Options.Bands].
	Shares, Banded bool
}

var methods = map[string]Method{}

// register adds a method. Call it from init.
func register[L Learner](name string, start func(context.Context, *Problem, Options) (L, error), m Method) {
	gob.Register(*new(L))
	m.Start = func(ctx context.Context, p *Problem, o Options) (Learner, error) {
		l, err := start(ctx, p, o)
		if err != nil {
			return nil, err
		}
		return l, nil
	}
	methods[name] = m
}

// Methods returns the methods by name: margin, selection, suppression and localised.
func Methods() map[string]Method { return maps.Clone(methods) }

// Learn runs the named method in one process.
func Learn(ctx context.Context, name string, p *Problem, o Options) (Learner, error) {
	m, known := methods[name]
	if !known {
		return nil, fmt.Errorf("unknown adaptation %q", name)
	}
	l, err := m.Start(ctx, p, o)
	if err != nil {
		return nil, err
	}
	return l, finish(ctx, p, l)
}

// finish runs the rounds that are left.
func finish(ctx context.Context, p *Problem, l Learner) (err error) {
	for err == nil && !l.Status().Done {
		proposals := make([]Proposal, l.Pieces(p))
		err = parallel.For(ctx, len(proposals), func(i int) error {
			proposals[i] = l.Propose(p, i)
			return nil
		})
		if err == nil {
			err = l.Step(ctx, p, proposals)
		}
	}
	return err
}

// gradient joins the proposals' slopes, of which there must be the given number.
func gradient(proposals []Proposal, size int) ([]float32, error) {
	all := make([]float32, 0, size)
	for _, q := range proposals {
		all = append(all, q.Slopes...)
	}
	if len(all) != size {
		return nil, errors.New("a step needs a proposal from each piece")
	}
	return all, nil
}

// solveAll trains every machine on one kernel, and returns the sum of their objectives (Eq. 7). The start may be nil.
func solveAll(ctx context.Context, p *Problem, o Options, values matrix.Dense, start *svm.Machines) (*svm.Machines, float64, error) {
	solver := svm.NewSolver(kernel.Stored(values), 4*len(values.Data))
	m, err := solver.OneVsAll(ctx, p.Classes, p.Count, start, svm.Options{Cost: o.Cost, Weights: o.Weights})
	if err != nil {
		return nil, 0, err
	}
	var objective float64
	machines := m.Coefficients.RowViews()
	for i, row := range values.RowViews() {
		for _, coefficients := range machines {
			if c := coefficients[i]; c != 0 {
				objective += float64(max(c, -c)) - float64(c)*float64(simd.Dot(row, coefficients))/2
			}
		}
	}
	return m, objective, nil
}

// pairWeights sets dst[j] to yᵢyⱼαᵢαⱼ, summed over the machines. As k(xᵢ, xⱼ) rises,
// the objective falls by half of that: α need not be solved again, since it is optimal.
func pairWeights(dst []float32, m *svm.Machines, i int) {
	clear(dst)
	for machine := range m.Coefficients.Rows {
		if coefficients := m.Coefficients.Row(machine); coefficients[i] != 0 {
			simd.Axpy(dst, coefficients[i], coefficients)
		}
	}
}

// ones returns n reliabilities of 1.
func ones(n int) []float32 { return slices.Repeat([]float32{1}, n) }
