package kernel

import (
	"math"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// A shortcut saves a third of the multiplications, or of all the operations, by taking out what depends on
// one row alone. That can lose digits, so each pair for which it would is summed again in the direct way.
type shortcut struct {
	method
	// finish turns the method's sums, between row a and each of bs, into the results, or into NaN where they are in doubt.
	finish func(sums []float32, a rounded, bs []rounded)
	direct method
}

// magnitude is the part of the results that a row has on its own, and its size, to which their rounding error is in proportion.
type magnitude struct{ own, size float64 }

type rounded struct{ own, size float32 }

const (
	// Shortcuts pay from these numbers of values.
	shortestFolded, shortestExpanded, shortestOverlap = 4 * foldedStretch, 128, 2 * stretch
	foldedStretch                                     = 3 * simd.PlaneSize
	// closeShare is the share of two rows' sizes below which their distance has lost over five of its 24 bits.
	closeShare = 1. / 32
	// fewestProbed is the side of a tile beside which the sum of one more pair costs little.
	fewestProbed = 64
	// mostUnlike is the ratio of two rows' squared lengths beyond which the longer's rounding would hide the shorter.
	mostUnlike = 256
	// noiseShare is the share of two rows' own parts within which their product cannot be told from zero.
	noiseShare = 0x1p-20
)

// overlap serves absolute differences: |x − x′| = x + x′ − 2·min(x, x′).
var overlap = shortcut{
	method: method{Sum: simd.Least(), stretch: stretch, measure: func(x, lengths []float32) magnitude {
		clear(lengths)
		simd.L1.Each(lengths, x, lengths)
		return magnitude{float64(simd.Dot(x, ones)), float64(simd.Dot(lengths, ones))}
	}},
	finish: finishDistances,
	direct: method{Sum: simd.L1.Plain(), stretch: stretch},
}

// folded serves dot products and squared distances by Winograd's inner product (1968), which
// pays on a processor that has adders beside its multipliers. With a stretch cut into thirds p, q and r,
//
//	p·p′ + q·q′ + r·r′ = [(p − q′)·(p′ − q) + r·r′] + p·q + p′·q′
//
// What is left after the last whole stretch is a plain dot product.
func folded(t simd.Term) shortcut {
	s := shortcut{method{Sum: simd.Folded(), stretch: foldedStretch}, finishProducts, method{Sum: t.Plain(), stretch: stretch}}
	s.measure = func(x, _ []float32) (m magnitude) {
		if m.size = float64(simd.Dot(x, x)); len(x) == foldedStretch {
			m.own = float64(simd.Dot(x[:simd.PlaneSize], x[simd.PlaneSize:]))
		}
		if t == simd.L2 {
			m.own = m.size - 2*m.own
		}
		return m
	}
	if t == simd.L2 {
		s.finish = finishDistances
	}
	return s
}

// expanded serves weighted squared distances in the same way. With the planes p = z·x²/2, q = z and r = z·x,
//
//	z·z′·(x − x′)² = r² + r′² − 2·[(p − p′)·(q − q′) + r·r′]
var expanded = shortcut{
	method: method{
		Sum: simd.Expanded(), stretch: simd.PlaneSize,
		prepare: func(planes, x, z []float32) {
			p, q, r := planes[:len(x)], planes[simd.PlaneSize:], planes[2*simd.PlaneSize:][:len(x)]
			simd.Mul(r, x, z)
			simd.Mul(p, r, x)
			simd.Affine(p, 0.5, p, 0)
			copy(q, z)
		},
		measure: func(planes, scratch []float32) magnitude {
			p, r := planes[:len(scratch)], planes[2*simd.PlaneSize:][:len(scratch)]
			return magnitude{float64(simd.Dot(r, r)), 2 * float64(simd.Dot(p, ones))}
		},
	},
	finish: finishDistances,
	direct: weighted(simd.L2),
}

var inDoubt = float32(math.NaN())

func finishDistances(sums []float32, a rounded, bs []rounded) {
	for j, b := range bs[:len(sums)] {
		if sums[j] = (a.own + b.own) - 2*sums[j]; sums[j] < closeShare*(a.size+b.size) {
			sums[j] = inDoubt
		}
	}
}

// finishProducts leaves an error in proportion to the rows' lengths. Rows with nothing in common still give exactly zero.
func finishProducts(sums []float32, a rounded, bs []rounded) {
	for j, b := range bs[:len(sums)] {
		own := a.own + b.own
		switch sums[j] += own; {
		case a.size > mostUnlike*b.size || b.size > mostUnlike*a.size:
			sums[j] = inDoubt
		case math.Abs(float64(sums[j])) < noiseShare*math.Abs(float64(own)):
			sums[j] = 0
		}
	}
}

// measure adds a stretch of each row to its magnitude, if those are wanted.
func (w *workspace) measure(m method, s side, planes [][]float32, n int) {
	for i := range s.magnitudes {
		part := m.measure(planes[i], w.scratch[:n])
		s.magnitudes[i].own += part.own
		s.magnitudes[i].size += part.size
	}
}

func (s side) rounded() []rounded {
	all := make([]rounded, len(s.magnitudes))
	for i, m := range s.magnitudes {
		all[i] = rounded{float32(m.own), float32(m.size)}
	}
	return all
}

// measured returns the rows' magnitudes, with no sums.
func (s side) measured(m method) []rounded {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	defer clear(w.views[:])
	s.magnitudes = make([]magnitude, len(s.x))
	for top := 0; top < len(s.x); top += bandRows {
		for from, some := 0, s.cut(top, bandRows); from < len(s.x[0]); from += m.stretch {
			n := min(m.stretch, len(s.x[0])-from)
			w.measure(m, some, w.take(m, some, from, n), n)
		}
	}
	return s.rounded()
}

// sumIfClose sums distances in the direct way, and reports whether every pair is so close that the shortcut would have too.
func (t tile) sumIfClose(dst matrix.Dense, s shortcut) bool {
	const surely = 0.99 * closeShare // the shortcut's rounding is far within the difference
	t.sum(dst, s.direct)
	bs := t.b.measured(s.method)
	for i, a := range t.a.measured(s.method) {
		for j, sum := range t.row(dst, i) {
			if t.diagonal() && j == i {
				break
			} else if !(sum < surely*(a.size+bs[j].size)) {
				return false
			}
		}
	}
	return true
}

// sumByShortcut gives the results of [tile.sum] with the shortcut's direct method, but for rounding.
func (t tile) sumByShortcut(dst matrix.Dense, s shortcut) {
	// A corner tells whether the rows are likely to share an offset, which would put every pair in doubt.
	if t.term != simd.Product && min(len(t.a.x), len(t.b.x)) >= fewestProbed {
		corner := tile{a: t.a.pick([]int{len(t.a.x) - 1}), b: t.b.pick([]int{0})}
		if corner.sumIfClose(matrix.New(1, 1), s) && t.sumIfClose(dst, s) {
			return
		}
	}
	t.a.magnitudes, t.b.magnitudes = make([]magnitude, len(t.a.x)), make([]magnitude, len(t.b.x))
	t.sum(dst, s.method)
	var doubtedRows, doubtedCols []int
	bs, listed := t.b.rounded(), make([]bool, len(t.b.x))
	for i, a := range t.a.rounded() {
		row := t.row(dst, i)
		if t.diagonal() && i < len(row) {
			row = row[:i+1]
			if t.term != simd.Product {
				row[i], row = 0, row[:i] // which would put every row in doubt
			}
		}
		if s.finish(row, a, bs); matrix.Finite(row) {
			continue
		}
		doubtedRows = append(doubtedRows, i)
		for j, sum := range row {
			if !listed[j] && !finite(sum) {
				doubtedCols, listed[j] = append(doubtedCols, j), true
			}
		}
	}
	if len(doubtedRows) == 0 {
		return
	}
	direct := matrix.New(len(doubtedRows), len(doubtedCols))
	tile{a: t.a.pick(doubtedRows), b: t.b.pick(doubtedCols)}.sum(direct, s.direct)
	for k, i := range doubtedRows {
		row := t.row(dst, i)
		for l, j := range doubtedCols {
			if !finite(row[j]) {
				row[j] = direct.Row(k)[l]
			}
		}
	}
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }
