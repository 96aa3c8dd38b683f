package kernel

import (
	"context"
	"slices"
	"sync"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Sums are computed a tile of pairs and a stretch of values at a time. Stretches start at fixed
// places and are added in order, so that a pair's sum does not depend on the tiling.
const (
	tileSide = 96   // rows: the stretches of two such sets fit a level-2 cache
	stretch  = 1024 // values: those of the four rows in use fit a level-1 cache
	stripe   = 8    // rows: how closely a tile on the diagonal follows it
)

// Block sets dst[i][j] to Σ_l za[i][l]·zb[j][l]·d(a[i][l], b[j][l]), on one goroutine. Either of za
// and zb may be nil. A pair's sum does not depend on the other rows, and is symmetric bit for bit.
func Block(dst matrix.Dense, d Distance, a, b, za, zb [][]float32) {
	checkShape(dst, len(a), len(b))
	for i := 0; i < len(a); i += tileSide {
		for j := 0; j < len(b); j += tileSide {
			tile{d.term(), cut(a, za, i), cut(b, zb, j), false}.compute(dst)
		}
	}
}

// Triangle gives the result of Block(dst, d, x, x, z, z) in half the time, by mirroring the upper triangle.
func Triangle(dst matrix.Dense, d Distance, x, z [][]float32) {
	checkShape(dst, len(x), len(x))
	for _, t := range upperTiles(d, x, z) {
		t.compute(dst)
	}
}

// Whole returns the result of [Triangle], computed on every core.
func Whole(ctx context.Context, d Distance, x, z [][]float32) (matrix.Dense, error) {
	dst, tiles := matrix.New(len(x), len(x)), upperTiles(d, x, z)
	err := parallel.For(ctx, len(tiles), func(i int) error {
		tiles[i].compute(dst)
		return nil
	})
	return dst, err
}

func checkShape(dst matrix.Dense, rows, cols int) {
	if dst.Rows != rows || dst.Cols != cols {
		panic("kernel: the destination has the wrong shape")
	}
}

// side is the rows along one side of a tile.
type side struct {
	first int
	x, z  [][]float32
}

func cut(x, z [][]float32, first int) side {
	end := min(first+tileSide, len(x))
	if z != nil {
		z = z[first:end]
	}
	return side{first, x[first:end], z}
}

// tile is a rectangle of pairs. One that is mirrored also fills its image below the diagonal.
type tile struct {
	term     simd.Term
	a, b     side
	mirrored bool
}

func upperTiles(d Distance, x, z [][]float32) []tile {
	var tiles []tile
	for i := 0; i < len(x); i += tileSide {
		for j := i; j < len(x); j += tileSide {
			tiles = append(tiles, tile{d.term(), cut(x, z, i), cut(x, z, j), true})
		}
	}
	return tiles
}

// workspace is the memory that one tile needs.
type workspace struct {
	a, b       stretches
	part, sums [tileSide * tileSide]float32
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (t tile) compute(dst matrix.Dense) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	rows, cols := len(t.a.x), len(t.b.x)
	sums := matrix.Dense{Rows: rows, Cols: cols, Data: w.sums[:rows*cols]}
	t.sum(sums, w)
	for i := range rows {
		row, first := sums.Row(i), 0
		if t.diagonal() {
			first = i
		}
		copy(dst.Row(t.a.first + i)[t.b.first+first:], row[first:])
		if t.mirrored {
			for j := first; j < cols; j++ {
				dst.Data[(t.b.first+j)*dst.Cols+t.a.first+i] = row[j]
			}
		}
	}
}

func (t tile) diagonal() bool { return t.mirrored && t.a.first == t.b.first }

// sum sets the tile's sums, or on the diagonal those of its upper triangle.
func (t tile) sum(sums matrix.Dense, w *workspace) {
	weighted := t.a.z != nil || t.b.z != nil
	block, step := t.term.Block, stretch
	if weighted {
		block, step = t.term.Weighted, simd.WeightOffset
	}
	clear(sums.Data)
	for from, length := 0, len(t.a.x[0]); from < length; from += step {
		n := min(step, length-from)
		a := w.a.take(t.a, from, n, weighted)
		if !t.diagonal() {
			block(w.part[:], a, w.b.take(t.b, from, n, weighted), n)
			simd.Axpy(sums.Data, 1, w.part[:])
			continue
		}
		for first := 0; first < len(a); first += stripe {
			end := min(first+stripe, len(a))
			block(w.part[:], a[first:end], a[first:], n)
			for i := first; i < end; i++ {
				simd.Axpy(sums.Row(i)[first:], 1, w.part[(i-first)*(len(a)-first):])
			}
		}
	}
}

// stretches holds the same stretch of each row of a side.
type stretches struct {
	views  [tileSide][]float32
	packed []float32
}

// packedRow is the room for a stretch and its weights, and a cache line more so that rows fall in different cache sets.
const packedRow = 2*simd.WeightOffset + 16

// take returns n values of each row, if weighted in the form that [simd.Term.Weighted] reads.
func (s *stretches) take(rows side, from, n int, weighted bool) [][]float32 {
	if weighted && s.packed == nil {
		s.packed = make([]float32, tileSide*packedRow)
	}
	for i, x := range rows.x {
		s.views[i] = x[from:len(x):len(x)][:n]
		if !weighted {
			continue
		}
		row := s.packed[i*packedRow:][:packedRow]
		copy(row, s.views[i])
		if weights := row[simd.WeightOffset:][:n]; rows.z == nil {
			copy(weights, ones)
		} else {
			copy(weights, rows.z[i][from:from+n])
		}
		s.views[i] = row
	}
	return s.views[:len(rows.x)]
}

var ones = slices.Repeat([]float32{1}, simd.WeightOffset)
