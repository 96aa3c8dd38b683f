package kernel

import (
	"context"
	"sync"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// shortRow is the most values for which a transposed copy of the rows is kept. On
// longer rows [Block] is as fast, because its cost for each pair is spread thin.
const shortRow = 256

// termsPerTask is about 100 µs of work, which is worth waking another core for.
const termsPerTask = 1 << 23

// OnDemand computes the sums among the rows x, with reliabilities z, on every core, each time that they are read.
// They may differ from those of [Block] by rounding. Reading many rows at once is fastest.
func OnDemand(d Distance, x, z [][]float32) Source { return &onDemand{distance: d, x: x, z: z} }

type onDemand struct {
	distance Distance
	x, z     [][]float32

	once   sync.Once
	panels matrix.Dense // of every row, made when first needed
}

func (s *onDemand) Len() int { return len(s.x) }

func (s *onDemand) Fill(dst matrix.Dense, rows, cols []int) {
	a, b, zb := matrix.Pick(s.x, rows), s.x, s.z
	if cols != nil {
		b, zb = matrix.Pick(s.x, cols), matrix.Pick(s.z, cols)
	}
	checkShape(dst, len(a), len(b))
	if len(a) == 0 || s.z != nil || len(a[0]) == 0 || len(a[0]) > shortRow {
		// A fill is short, so it is not cancelled and cannot fail.
		_ = computeAll(context.Background(), dst, allTiles(s.distance, a, b, matrix.Pick(s.z, rows), zb, tileSide))
		return
	}
	if cols != nil {
		s.sum(dst, a, transpose(b, len(a[0])))
		return
	}
	s.once.Do(func() { s.panels = transpose(s.x, len(a[0])) })
	s.sum(dst, a, s.panels)
}

// transpose returns rows of n values as the panels that [simd.Term.Panel] reads, one in each row of the result.
func transpose(rows [][]float32, n int) matrix.Dense {
	panels := matrix.New((len(rows)+simd.PanelWidth-1)/simd.PanelWidth, n*simd.PanelWidth)
	for j, row := range rows {
		lane := panels.Row(j / simd.PanelWidth)[j%simd.PanelWidth:]
		for l, v := range row[:n] {
			lane[l*simd.PanelWidth] = v
		}
	}
	return panels
}

func (s *onDemand) sum(dst matrix.Dense, a [][]float32, panels matrix.Dense) {
	term, n, whole := s.distance.term(), len(a[0]), dst.Cols/simd.PanelWidth
	share := 1 + termsPerTask/(len(a)*panels.Cols)
	_ = parallel.For(context.Background(), (whole+share-1)/share, func(task int) error {
		for p := task * share; p < min((task+1)*share, whole); p++ {
			term.Panel(dst.Data[p*simd.PanelWidth:], dst.Cols, a, panels.Row(p), n)
		}
		return nil
	})
	if whole == panels.Rows {
		return
	}
	last := matrix.New(len(a), simd.PanelWidth)
	term.Panel(last.Data, last.Cols, a, panels.Row(whole), n)
	for i := range a {
		copy(dst.Row(i)[whole*simd.PanelWidth:], last.Row(i))
	}
}
