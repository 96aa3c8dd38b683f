package pska

import (
	"context"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

func init() { register("suppression", startSuppression, marginMethod) }

// suppression is the paper's "per-sample feature suppression" (Sec. 4.1). It learns z by Eq. 6, and then trains
// the machines again with z multiplied into the rows, and not into their distances:
//
//	k(a, b) = exp(−γ Σₗ d(z_al·a_l, z_bl·b_l))
type suppression struct {
	Margin *State
	// Kernels is nil until Margin is done.
	Kernels []adapted
}

func startSuppression(ctx context.Context, p *Problem, o Options) (*suppression, error) {
	s, err := Start(ctx, p, o)
	return &suppression{Margin: s}, err
}

func (s *suppression) Pieces(p *Problem) int              { return s.Margin.Pieces(p) }
func (s *suppression) Propose(p *Problem, i int) Proposal { return s.Margin.Propose(p, i) }

func (s *suppression) Status() Status {
	status := s.Margin.Status()
	status.Done = s.Kernels != nil
	return status
}

func (s *suppression) Step(ctx context.Context, p *Problem, proposals []Proposal) error {
	if err := s.Margin.Step(ctx, p, proposals); err != nil || !s.Margin.Done() {
		return err
	}
	kernels, err := parallel.Map(ctx, s.Margin.Kernels, func(a adapted) (adapted, error) {
		values := matrix.New(len(p.X), len(p.X))
		p.suppressedSums(values, s.Margin.Options.Distance, &a.Drops)
		kernel.Exp(values.Data, values.Data, s.Margin.Options.Gamma)
		a.Beta = 0 // this is a plain kernel on other rows, so it is positive semi-definite
		err := s.Margin.solve(ctx, p, svm.NewSolver(kernel.Stored(values), 4*len(values.Data)), &a)
		return a, err
	})
	if err == nil {
		s.Kernels = kernels
	}
	return err
}

func (s *suppression) Classifier(p *Problem) *Classifier {
	c := (&State{Options: s.Margin.Options, Kernels: s.Kernels}).Classifier(p)
	c.Suppressed = true
	return c
}

// suppressedSums sets dst to the plain sums among the rows z∘x. A pair whose entries have both moved counts half from each side.
func (p *Problem) suppressedSums(dst matrix.Dense, d kernel.Distance, drops *sparse) {
	before, after := make([]float32, dst.Cols), make([]float32, dst.Cols)
	p.correctedSums(dst, drops, func(column []float32, moved Drops, shares []float32) {
		shrunk := slices.Clone(column)
		for k, j := range moved.At {
			shrunk[j], shares[j] = (1-moved.By[k])*column[j], 0.5
		}
		for _, i := range moved.At {
			termsAgainst(before, d, column[i], column)
			termsAgainst(after, d, shrunk[i], shrunk)
			simd.Axpy(before, -1, after)
			simd.MulAdd(dst.Row(int(i)), before, shares)
		}
	})
}

// suppressedChange returns Σₗ d(query_l, z_l·x_l) − d(query_l, x_l), given u = 1 − z. It overwrites the query.
func suppressedChange(d kernel.Distance, query, x, u []float32) (change float32) {
	after := make([]float32, len(x))
	simd.Affine(after, -1, u, 1)
	simd.Mul(after, after, x)
	kernel.Terms(after, d, query, after)
	kernel.Terms(query, d, query, x)
	for l, before := range query {
		if after[l] != before { // both may have overflowed
			change += after[l] - before
		}
	}
	return change
}
