package kernel

import (
	"slices"
	"sync"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// A tile is summed a stretch of values at a time. Stretches start at fixed places and are added in order, so
// that a pair's sum does not depend on the tiling. The stretch of one side is transposed into panels, and
// each band of the other side's rows then meets every panel.
const (
	stretch  = 512 // values: enough to repay adding to the sums, and few enough for a panel to stay in a level-2 cache
	bandRows = 120 // their stretches stay there too, while the panels pass
	ahead    = 4   // rows: how far fetching runs before preparing
	stripe   = 12  // rows: how closely a tile on the diagonal follows it
	square   = 16  // rows: the lanes of the widest vector, and so the side of what is transposed at once
)

// tile is a rectangle of pairs. One that is mirrored also fills its image above the diagonal.
type tile struct {
	term     simd.Term
	a, b     side
	mirrored bool
}

func (t tile) diagonal() bool { return t.mirrored && t.a.first == t.b.first }

// row returns the tile's sums for its row i, in the whole matrix.
func (t tile) row(dst matrix.Dense, i int) []float32 {
	return dst.Row(t.a.first + i)[t.b.first:][:len(t.b.x)]
}

func (t tile) compute(dst matrix.Dense) {
	switch length, plain := len(t.a.x[0]), t.a.z == nil && t.b.z == nil; {
	case length == 0:
		for i := range t.a.x {
			clear(t.row(dst, i))
		}
	case plain && length >= shortestFolded && (t.term == simd.Product || t.term == simd.L2):
		t.sumByShortcut(dst, folded(t.term))
	case plain && length >= shortestOverlap && t.term == simd.L1:
		t.sumByShortcut(dst, overlap)
	case plain:
		t.sum(dst, method{Sum: t.term.Plain(), stretch: stretch})
	case t.term == simd.Product:
		t.sum(dst, method{Sum: t.term.Plain(), stretch: stretch, prepare: scaled})
	case t.term == simd.L2 && length >= shortestExpanded:
		t.sumByShortcut(dst, expanded)
	default:
		t.sum(dst, weighted(t.term))
	}
	if t.mirrored {
		t.mirror(dst)
	}
}

// A method is a sum, and how it wants its rows.
type method struct {
	simd.Sum
	stretch int
	// prepare writes the planes of a stretch x with weights z. If it is nil, the one plane is x itself.
	prepare func(planes, x, z []float32)
	// measure, unless it is nil, gives what a stretch adds to its row's magnitude. The scratch is as long as the stretch.
	measure func(planes, scratch []float32) magnitude
}

// over returns the sum for a stretch of n values, and how many of them are in each plane.
func (m method) over(n int) (sum simd.Sum, depth int) {
	switch {
	case m.stretch != foldedStretch:
		return m.Sum, n
	case n < foldedStretch:
		return simd.Product.Plain(), n
	}
	return m.Sum, simd.PlaneSize
}

func scaled(planes, x, z []float32) { simd.Mul(planes[:len(x)], x, z) }

func weighted(t simd.Term) method {
	return method{Sum: t.Weighted(), stretch: simd.PlaneSize, prepare: func(planes, x, z []float32) {
		copy(planes, x)
		copy(planes[simd.PlaneSize:], z)
	}}
}

// workspace is the memory that one tile needs.
type workspace struct {
	views          [bandRows][]float32
	planes, panels []float32
	scratch        [foldedStretch]float32
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// resize returns a matrix in a buffer, which it enlarges if need be. The values are left over from before.
func resize(buffer *[]float32, rows, cols int) matrix.Dense {
	*buffer = slices.Grow((*buffer)[:0], rows*cols)
	return matrix.Dense{Rows: rows, Cols: cols, Data: (*buffer)[:rows*cols]}
}

var ones = slices.Repeat([]float32{1}, stretch)

// weights returns the reliabilities of a stretch of row i.
func (s side) weights(i, from, n int) []float32 {
	if s.z == nil {
		return ones[:n]
	}
	return slices.Clip(s.z[i])[from : from+n]
}

// take returns the planes of a stretch of some rows. They last until the next call.
func (w *workspace) take(m method, rows side, from, n int) [][]float32 {
	const line = 16 // values over, so that rows fall in different cache sets
	views := w.views[:len(rows.x)]
	for i, x := range rows.x {
		views[i] = slices.Clip(x)[from : from+n]
	}
	if m.prepare != nil {
		planes := resize(&w.planes, len(views), m.Planes()*m.stretch+line)
		for i, x := range views {
			if next := i + ahead; next < len(views) {
				simd.Prefetch(views[next])
				simd.Prefetch(rows.weights(next, from, n))
			}
			views[i] = planes.Row(i)
			m.prepare(views[i], x, rows.weights(i, from, n))
		}
	}
	return views
}

// pack returns a stretch of some rows as panels, one in each row of the result.
func (w *workspace) pack(m method, rows side, from, n int) matrix.Dense {
	sum, depth := m.over(n)
	length := (sum.Planes()-1)*simd.PlaneSize + depth
	panels := resize(&w.panels, (len(rows.x)+simd.PanelWidth-1)/simd.PanelWidth, length*simd.PanelWidth)
	for p := range panels.Rows {
		some := rows.cut(p*simd.PanelWidth, simd.PanelWidth)
		planes := w.take(m, some, from, n)
		for plane := range sum.Planes() {
			simd.Transpose(panels.Row(p)[plane*simd.PlaneSize*simd.PanelWidth:], simd.PanelWidth, planes, plane*simd.PlaneSize, depth)
		}
		w.measure(m, some, planes, n)
	}
	return panels
}

// sum sets the tile's sums, or on the diagonal those of its lower triangle.
func (t tile) sum(dst matrix.Dense, m method) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	defer clear(w.views[:]) // so that the pool keeps no rows alive
	for from, length := 0, len(t.a.x[0]); from < length; from += m.stretch {
		n := min(m.stretch, length-from)
		sum, depth := m.over(n)
		panels := w.pack(m, t.b, from, n)
		for top := 0; top < len(t.a.x); top += bandRows {
			some := t.a.cut(top, bandRows)
			band := w.take(m, some, from, n)
			for p := range panels.Rows {
				left := p * simd.PanelWidth
				t.cover(top, len(band), left, func(i, rows, cols int) {
					sums := dst.Data[(t.a.first+top+i)*dst.Cols+t.b.first+left:]
					sum.Panel(sums, dst.Cols, band[i:i+rows], panels.Row(p), depth, cols, from > 0)
				})
			}
			w.measure(m, some, band, n) // now that it is in the cache
		}
	}
}

// cover visits the rectangles to be summed where a band of rows from top meets the panel that starts at left.
// Near the diagonal they are stripes. Each starts at the band's row i and the panel's first column.
func (t tile) cover(top, height, left int, visit func(i, rows, cols int)) {
	i, cols := 0, min(simd.PanelWidth, len(t.b.x)-left)
	for ; t.diagonal() && i < height; i += stripe {
		reach := (top+i+stripe+square-1)/square*square - left
		if reach >= cols {
			break
		} else if reach > 0 {
			visit(i, min(stripe, height-i), reach)
		}
	}
	if i < height {
		visit(i, height-i, cols)
	}
}

// mirror copies the tile's sums across the diagonal.
func (t tile) mirror(dst matrix.Dense) {
	rows := make([][]float32, len(t.a.x))
	for i := range rows {
		rows[i] = t.row(dst, i)
	}
	for left := 0; left < len(t.b.x); left += square {
		right, top := min(left+square, len(t.b.x)), 0
		if t.diagonal() {
			for top = left; top < right; top++ {
				for j := left; j < top; j++ {
					rows[j][top] = rows[top][j]
				}
			}
		}
		simd.Transpose(dst.Data[(t.b.first+left)*dst.Cols+t.a.first+top:], dst.Cols, rows[top:], left, right-left)
	}
}
