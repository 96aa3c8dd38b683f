package pska

import (
	"context"
	"math"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

const (
	// screenEvery is how many rounds an active set lasts, if there are more columns than may be
	// active. Choosing one reads all the data for each sample, which then costs more than the rest of a round.
	screenEvery = 4
	// screenColumns is how many columns of the gradient are found by one matrix product, so that their terms stay in cache.
	screenColumns = 12
	// priceSamples is how many support vectors set the unit of λ.
	priceSamples = 24
)

// Proposal is what the search of one piece found.
type Proposal struct {
	// Drops is where a sample would move its z if all else stayed as it is: one vector for each machine, or one for all if z is shared.
	Drops []Drops
	// Slopes is the piece's part of a gradient, for the methods that follow one.
	Slopes []float32
}

// index is what proposals need of one kernel, worked out once a round.
type index struct {
	correction
	byColumn sparse
	support  []int32
}

func (s *State) indexed(p *Problem) []index {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.Kernels[len(s.indexes):] {
		x := index{correction: newCorrection(s.Options.Distance, p.X, a.Drops), byColumn: a.Drops.transpose(p.width())}
		for i := range p.X {
			if a.supports(i) {
				x.support = append(x.support, int32(i))
			}
		}
		s.indexes = append(s.indexes, x)
	}
	return s.indexes
}

// view is one kernel as a support vector i sees it.
type view struct {
	kernel int
	// sums are those of Eq. 3 from i to every row, with zᵢ = 1.
	sums []float32
	// weights[j] is −yᵢyⱼαᵢαⱼ·e^−β, summed over the kernel's machines, and 0 for j = i.
	weights []float32
}

// views returns sample i's view of each kernel that is still moving and that it supports.
func (s *State) views(p *Problem, i int) []view {
	indexes := s.indexed(p)
	plain := matrix.New(1, len(p.X))
	p.Sums.Fill(plain, []int{i}, nil)
	var views []view
	for k := range s.Kernels {
		a := &s.Kernels[k]
		if a.Stopped || !a.supports(i) {
			continue
		}
		v := view{kernel: k, sums: slices.Clone(plain.Data), weights: make([]float32, len(p.X))}
		indexes[k].apply(v.sums, p.X[i])
		for m, machine := range a.Machines {
			own := a.coefficient(p, m, i)
			if own == 0 {
				continue
			}
			for _, j := range indexes[k].support {
				v.weights[j] -= float32(own * p.sign(a.First+m, int(j)) * machine.Alpha[j])
			}
		}
		v.weights[i] = 0
		views = append(views, v)
	}
	return views
}

// Propose solves Eq. 8 for sample i. It is safe to call concurrently, but not during [State.Step].
// A sample that is not a support vector has only the λ term, and so proposes z = 1.
func (s *State) Propose(p *Problem, i int) Proposal {
	proposal := Proposal{Drops: make([]Drops, len(s.Kernels))}
	if s.Done() {
		return proposal
	}
	views := s.views(p, i)
	var pulls matrix.Dense
	if p.width() <= s.Options.Active || s.Rounds%screenEvery == 0 {
		pulls = s.pulls(p, i, views)
	}
	for n, v := range views {
		moved := s.Kernels[v.kernel].Drops.row(i)
		active := moved.At
		if pulls.Rows > 0 {
			for _, l := range moved.At {
				pulls.Row(n)[l] = math.MaxFloat32
			}
			active = largest(pulls.Row(n), s.Options.Active, float32(s.Price))
		}
		if len(active) == 0 {
			continue
		}
		drops := make([]float32, len(active))
		for k, l := range moved.At {
			at, _ := slices.BinarySearch(active, l)
			drops[at] = moved.By[k]
		}
		sub := s.subproblem(p, i, v, active)
		sub.minimise(drops)
		sub.release()
		for k, l := range active {
			proposal.Drops[v.kernel].add(l, drops[k])
		}
	}
	return proposal
}

// pulls returns, for each view and column, how fast the SVM's part of Eq. 6 falls as z_il falls from 1.
// An entry moves if that exceeds λ. It takes z_jl as 1, which is exact in the first round and later only ranks the columns.
func (s *State) pulls(p *Problem, i int, views []view) matrix.Dense {
	pulls, weights := matrix.New(len(views), p.width()), matrix.New(len(views), len(p.X))
	if len(views) == 0 {
		return pulls
	}
	for n, v := range views {
		row := weights.Row(n)
		kernel.Exp(row, v.sums, s.Options.Gamma)
		simd.Mul(row, row, v.weights)
		simd.Affine(row, -float32(s.Options.Gamma), row, 0)
	}
	terms, products := matrix.New(screenColumns, len(p.X)), make([]float32, len(views)*screenColumns)
	weightRows, termRows := weights.RowViews(), terms.RowViews()
	for from := 0; from < p.width(); from += screenColumns {
		count := min(screenColumns, p.width()-from)
		for k, row := range termRows[:count] {
			termsAgainst(row, s.Options.Distance, p.X[i][from+k], p.column(int32(from+k)))
		}
		simd.DotBlock(products[:len(views)*count], weightRows, termRows[:count], len(p.X))
		for n := range views {
			copy(pulls.Row(n)[from:], products[n*count:(n+1)*count])
		}
	}
	return pulls
}

// typicalPull returns the unit of λ: the median of the strongest positive pulls on some of the support vectors.
func (s *State) typicalPull(ctx context.Context, p *Problem) (float64, error) {
	var support []int
	for i := range p.X {
		if slices.ContainsFunc(s.Kernels, func(a adapted) bool { return a.supports(i) }) {
			support = append(support, i)
		}
	}
	found, err := parallel.Map(ctx, spread(len(support), priceSamples), func(k int) (strongest []float32, _ error) {
		pulls := s.pulls(p, support[k], s.views(p, support[k]))
		for _, row := range pulls.RowViews() {
			for _, l := range largest(row, min(s.Options.Active, len(row)), 0) {
				strongest = append(strongest, row[l])
			}
		}
		return strongest, nil
	})
	return float64(quantile(slices.Concat(found...), 0.5)), err
}

// subproblem returns Eq. 8 for sample i, restricted to the active columns.
func (s *State) subproblem(p *Problem, i int, v view, active []int32) *subproblem {
	var others []int32
	for _, sign := range []float32{1, -1} {
		for j, weight := range v.weights {
			if sign*weight > 0 {
				others = append(others, int32(j))
			}
		}
	}
	sub := newSubproblem(len(active), len(others), s.Options.Gamma, s.Price)
	gather(sub.sums, v.sums, others)
	gather(sub.weights, v.weights, others)
	for sub.convex < len(others) && sub.weights[sub.convex] > 0 {
		sub.convex++
	}
	byColumn, terms := &s.indexed(p)[v.kernel].byColumn, make([]float32, len(p.X))
	for k, l := range active {
		termsAgainst(terms, s.Options.Distance, p.X[i][l], p.column(l))
		moved := byColumn.row(int(l))
		for n, j := range moved.At {
			terms[j] *= 1 - moved.By[n]
		}
		gather(sub.terms.Row(k), terms, others)
	}
	return sub
}
