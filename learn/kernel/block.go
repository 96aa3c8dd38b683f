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
	tileSide = 256  // rows: few enough that a small matrix has a tile for every core
	longSide = 720  // rows, where they exceed a stretch and one core has them all: enough to repay fetching them from memory
	stretch  = 1024 // values: those of the rows in use fit a level-1 cache
	bandRows = 120  // their stretches stay in a level-2 cache while the other side passes
	stripe   = 12   // rows: how closely a tile on the diagonal follows it
)

// Block sets dst[i][j] to Σ_l za[i][l]·zb[j][l]·d(a[i][l], b[j][l]), on one goroutine. Either of za
// and zb may be nil. A pair's sum does not depend on the other rows, and is symmetric bit for bit.
func Block(dst matrix.Dense, d Distance, a, b, za, zb [][]float32) {
	checkShape(dst, len(a), len(b))
	for _, t := range allTiles(d, a, b, za, zb, serialSide(a)) {
		t.compute(dst)
	}
}

// Triangle gives the result of Block(dst, d, x, x, z, z) in half the time, by mirroring the upper triangle.
func Triangle(dst matrix.Dense, d Distance, x, z [][]float32) {
	checkShape(dst, len(x), len(x))
	for _, t := range upperTiles(d, x, z, serialSide(x)) {
		t.compute(dst)
	}
}

// Whole returns the result of [Triangle], computed on every core.
func Whole(ctx context.Context, d Distance, x, z [][]float32) (matrix.Dense, error) {
	dst := matrix.New(len(x), len(x))
	return dst, computeAll(ctx, dst, upperTiles(d, x, z, tileSide))
}

// serialSide returns the side of the tiles for one goroutine.
func serialSide(x [][]float32) int {
	if len(x) > 0 && len(x[0]) > stretch {
		return longSide
	}
	return tileSide
}

func computeAll(ctx context.Context, dst matrix.Dense, tiles []tile) error {
	return parallel.For(ctx, len(tiles), func(i int) error {
		tiles[i].compute(dst)
		return nil
	})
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

func cut(x, z [][]float32, first, size int) side {
	end := min(first+size, len(x))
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

func allTiles(d Distance, a, b, za, zb [][]float32, size int) []tile {
	var tiles []tile
	for i := 0; i < len(a); i += size {
		for j := 0; j < len(b); j += size {
			tiles = append(tiles, tile{d.term(), cut(a, za, i, size), cut(b, zb, j, size), false})
		}
	}
	return tiles
}

func upperTiles(d Distance, x, z [][]float32, size int) []tile {
	var tiles []tile
	for i := 0; i < len(x); i += size {
		for j := i; j < len(x); j += size {
			tiles = append(tiles, tile{d.term(), cut(x, z, i, size), cut(x, z, j, size), true})
		}
	}
	return tiles
}

// workspace is the memory that one tile needs.
type workspace struct {
	a, b       stretches
	part, sums []float32
}

// resize returns a matrix in a buffer, which it enlarges if need be. The values are left over from before.
func resize(buffer *[]float32, rows, cols int) matrix.Dense {
	*buffer = slices.Grow((*buffer)[:0], rows*cols)
	return matrix.Dense{Rows: rows, Cols: cols, Data: (*buffer)[:rows*cols]}
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (t tile) compute(dst matrix.Dense) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	rows, cols := len(t.a.x), len(t.b.x)
	sums := resize(&w.sums, rows, cols)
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
	block, step, take := t.term.Block, stretch, (*stretches).scaled
	length, band := len(t.a.x[0]), sums.Cols
	if length > stretch {
		band = bandRows
		if min(sums.Rows, sums.Cols) >= bandRows {
			take = (*stretches).packed
		}
	}
	if t.term != simd.Product && (t.a.z != nil || t.b.z != nil) {
		block, step, take = t.term.Weighted, simd.WeightOffset, (*stretches).paired
	}
	clear(sums.Data)
	for from := 0; from < length; from += step {
		n := min(step, length-from)
		a := take(&w.a, t.a, from, n)
		b := a
		if !t.diagonal() {
			b = take(&w.b, t.b, from, n)
		}
		add := func(top, bottom, left, right int) {
			part := resize(&w.part, bottom-top, right-left)
			block(part.Data, a[top:bottom], b[left:right], n)
			if part.Cols == sums.Cols {
				simd.Axpy(sums.Data[top*sums.Cols:bottom*sums.Cols], 1, part.Data)
				return
			}
			for i := range part.Rows {
				simd.Axpy(sums.Row(top + i)[left:right], 1, part.Row(i))
			}
		}
		for left := 0; left < len(b); left += band {
			right := min(left+band, len(b))
			if !t.diagonal() {
				add(0, len(a), left, right)
				continue
			}
			add(0, left, left, right)
			for top := left; top < right; top += stripe {
				add(top, min(top+stripe, right), top, right)
			}
		}
	}
}
