package pska

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

func init() {
	register("selection", startSelection, Method{Sparsities: []float64{0.1, 0.5, 0.75, 0.9}})
}

const (
	// defaultRemoved is the middle of the sparsities in the paper's Fig. 3.
	defaultRemoved = 0.1
	// removedPerRound bounds the share of the remaining columns that go at once, since a gradient holds only for a short step.
	removedPerRound = 1.0 / 3
	// pieceColumns is how many columns share one pass over the N × N weights.
	pieceColumns = 8
)

// selection is feature selection, the case of Eq. 3 in which every sample has the same z, and each z_l is 0 or 1.
//
// As in adaptive scaling (Grandvalet and Canu, NIPS 2002), columns are judged by the gradient of the SVMs' objective
// in their weights, with the total weight held fixed. Each round removes those that cost least to lose, raises γ so
// that γ times the mean distance stays as it was, and solves for α again.
type selection struct {
	// Options has the present γ.
	Options Options
	// Columns are those that remain, of Width, until Goal do.
	Columns     []int32
	Width, Goal int
	Machines    *svm.Machines
	Objectives  []float64

	once    sync.Once
	weights matrix.Dense
}

func startSelection(ctx context.Context, p *Problem, o Options) (*selection, error) {
	if err := o.complete(p); err != nil {
		return nil, err
	}
	removed := int(math.Round(cmp.Or(o.Sparsity, defaultRemoved) * float64(p.width())))
	s := &selection{Options: o, Width: p.width(), Goal: max(1, p.width()-removed)}
	for l := range p.width() {
		s.Columns = append(s.Columns, int32(l))
	}
	values := matrix.New(len(p.X), len(p.X))
	kernel.Values(p.Sums, o.Distance, o.Gamma).Fill(values, spread(len(p.X), len(p.X)), nil)
	return s, s.solve(ctx, p, values)
}

func (s *selection) solve(ctx context.Context, p *Problem, values matrix.Dense) error {
	m, objective, err := solveAll(ctx, p, s.Options, values, s.Machines)
	s.Machines, s.Objectives = m, append(s.Objectives, objective)
	return err
}

// values returns the kernel on the remaining columns.
func (s *selection) values(ctx context.Context, p *Problem) (matrix.Dense, error) {
	kept := copyColumns(p.X, s.Columns)
	values, err := kernel.Whole(ctx, s.Options.Distance, kept.RowViews(), nil)
	kernel.Exp(values.Data, values.Data, s.Options.Gamma)
	return values, err
}

func (s *selection) Pieces(*Problem) int { return (len(s.Columns) + pieceColumns - 1) / pieceColumns }

func (s *selection) Status() Status {
	done := len(s.Columns) == s.Goal
	return Status{Done: done, Converged: done, Objectives: s.Objectives, Sparsity: 1 - float64(len(s.Columns))/float64(s.Width)}
}

// Propose returns two slopes for each of a few columns: that of the objective in the column's weight,
//
//	γ Σ_{i>j} yᵢyⱼαᵢαⱼ·k(xᵢ, xⱼ)·d(x_il, x_jl),
//
// and that of the sum of all distances, Σ_{i>j} d(x_il, x_jl).
func (s *selection) Propose(p *Problem, piece int) Proposal {
	s.once.Do(func() {
		s.weights, _ = s.values(context.Background(), p) // it fails only if it is cancelled
		pairs := make([]float32, len(p.X))
		for i, row := range s.weights.RowViews() {
			pairWeights(pairs, s.Machines, i)
			simd.Mul(row, row, pairs)
		}
	})
	columns := s.Columns[piece*pieceColumns : min((piece+1)*pieceColumns, len(s.Columns))]
	sums, terms, each := make([]float64, 2*len(columns)), make([]float32, len(p.X)), ones(len(p.X))
	for i := 1; i < len(p.X); i++ {
		for k, l := range columns {
			column := p.column(l)
			termsAgainst(terms[:i], s.Options.Distance, column[i], column)
			sums[2*k] += s.Options.Gamma * float64(simd.Dot(terms[:i], s.weights.Row(i)))
			sums[2*k+1] += float64(simd.Dot(terms[:i], each))
		}
	}
	var proposal Proposal
	for _, sum := range sums {
		proposal.Slopes = append(proposal.Slopes, float32(sum))
	}
	return proposal
}

func (s *selection) Step(ctx context.Context, p *Problem, proposals []Proposal) error {
	if s.Status().Done {
		return nil
	}
	slopes, err := gradient(proposals, 2*len(s.Columns))
	if err != nil {
		return err
	}
	var slope, size float64
	for k := range s.Columns {
		slope, size = slope+float64(slopes[2*k]), size+float64(slopes[2*k+1])
	}
	// A column's worth is how far the objective rises if it goes and the others grow to make up its distance.
	worth := func(k int) float64 { return float64(slopes[2*k+1])*slope - float64(slopes[2*k])*size }
	order := spread(len(s.Columns), len(s.Columns))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(worth(b), worth(a)) })
	order = order[:max(s.Goal, int((1-removedPerRound)*float64(len(order))))]
	slices.Sort(order)

	var left float64
	for _, k := range order {
		left += float64(slopes[2*k+1])
	}
	if gamma := s.Options.Gamma * size / left; positive(gamma) {
		s.Options.Gamma = gamma
	}
	s.Columns, s.once = matrix.Pick(s.Columns, order), sync.Once{}
	values, err := s.values(ctx, p)
	if err != nil {
		return err
	}
	return s.solve(ctx, p, values)
}

func (s *selection) Classifier(p *Problem) *Classifier {
	kept := copyColumns(p.X, s.Columns)
	c := Plain(s.Options.Distance, s.Options.Gamma, kept.RowViews(), s.Machines)
	c.Selected = make([]float32, p.width())
	for _, l := range s.Columns {
		c.Selected[l] = 1
	}
	return c
}

// selected is the [adaptation] of [Classifier.Selected].
type selected struct{ *Classifier }

func (c selected) columns() (columns []int32) {
	for l, z := range c.Selected {
		if z != 0 {
			columns = append(columns, int32(l))
		}
	}
	return columns
}

func (c selected) check() error {
	if len(c.columns()) != c.Rows.Cols || slices.ContainsFunc(c.Selected, func(z float32) bool { return z != 0 && z != 1 }) {
		return errors.New("the selected columns do not match the support vectors")
	}
	return nil
}

func (c selected) decider() batchFunc {
	columns, decide := c.columns(), learned(c).decider()
	return func(dst matrix.Dense, queries [][]float32) {
		kept := copyColumns(queries, columns)
		decide(dst, kept.RowViews())
	}
}

func (c selected) judge() batchFunc {
	return func(z matrix.Dense, _ [][]float32) {
		for _, row := range z.RowViews() {
			copy(row, c.Selected)
		}
	}
}
