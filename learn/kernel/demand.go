package kernel

import (
	"context"
	"sync"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// shortRow is the most values for which a transposed copy of the rows is kept. It is no more than a stretch.
const shortRow = 256

// termsPerTask is about 100 µs of work, which is worth waking another core for.
const termsPerTask = 1 << 23

// OnDemand computes the sums among the rows x, with reliabilities z, on every core, each time that they are read.
// They equal those of [Block], unless the rows suit [Sparse]. Reading many rows at once is fastest.
func OnDemand(d Distance, x, z [][]float32) Source {
	if z == nil {
		if s := NewSparse(d, x); s != nil {
			return s
		}
	}
	return &onDemand{distance: d, rows: side{x: x, z: z}}
}

type onDemand struct {
	distance Distance
	rows     side

	once   sync.Once
	panels matrix.Dense // of every row, made when first needed
}

func (s *onDemand) Len() int { return len(s.rows.x) }

func (s *onDemand) Fill(dst matrix.Dense, rows, cols []int) {
	// The panels serve all columns, or a range of them that begins with a panel.
	a, b, count, first := s.rows.pick(rows), s.rows, s.Len(), 0
	if cols != nil {
		count = len(cols)
	}
	checkShape(dst, len(rows), count)
	if len(rows) == 0 || count == 0 {
		return
	}
	if cols != nil {
		first = cols[0]
	}
	// A fill is short, so it is not cancelled and cannot fail.
	ctx := context.Background()
	if first%simd.PanelWidth != 0 || !consecutive(cols) || a.z != nil || len(a.x[0]) == 0 || len(a.x[0]) > shortRow {
		if cols != nil {
			b = b.pick(cols)
		}
		_ = computeAll(ctx, dst, allTiles(s.distance, a, b, shared))
		return
	}
	sum, n := s.distance.term().Plain(), len(a.x[0])
	s.once.Do(func() { s.panels = new(workspace).pack(method{Sum: sum, stretch: stretch}, b, 0, n) })
	share := (1 + termsPerTask/(len(rows)*s.panels.Cols)) * simd.PanelWidth
	_ = parallel.For(ctx, (count+share-1)/share, func(task int) error {
		for left := task * share; left < min((task+1)*share, count); left += simd.PanelWidth {
			sum.Panel(dst.Data[left:], dst.Cols, a.x, s.panels.Row((first+left)/simd.PanelWidth), n, min(simd.PanelWidth, count-left), false)
		}
		return nil
	})
}
