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
	tileSide = 256  // rows: enough to repay fetching them from memory, and their stretches still fit a cache
	stretch  = 1024 // values: those of the four rows in use fit a level-1 cache
	stripe   = 8    // rows: how closely a tile on the diagonal follows it
)

// Block sets dst[i][j] to Σ_l za[i][l]·zb[j][l]·d(a[i][l], b[j][l]), on one goroutine. Either of za
// and zb may be nil. A pair's sum does not depend on the other rows, and is symmetric bit for bit.
func Block(dst matrix.Dense, d Distance, a, b, za, zb [][]float32) {
	checkShape(dst, len(a), len(b))
	for _, t := range allTiles(d, a, b, za, zb) {
		t.compute(dst)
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
	dst := matrix.New(len(x), len(x))
	return dst, computeAll(ctx, dst, upperTiles(d, x, z))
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

func allTiles(d Distance, a, b, za, zb [][]float32) []tile {
	var tiles []tile
	for i := 0; i < len(a); i += tileSide {
		for j := 0; j < len(b); j += tileSide {
			tiles = append(tiles, tile{d.term(), cut(a, za, i), cut(b, zb, j), false})
		}
	}
	return tiles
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
	block, step, take := t.term.Block, stretch, (*stretches).scaled
	if t.term != simd.Product && (t.a.z != nil || t.b.z != nil) {
		block, step, take = t.term.Weighted, simd.WeightOffset, (*stretches).paired
	}
	clear(sums.Data)
	for from, length := 0, len(t.a.x[0]); from < length; from += step {
		n := min(step, length-from)
		a := take(&w.a, t.a, from, n)
		if !t.diagonal() {
			block(w.part[:], a, take(&w.b, t.b, from, n), n)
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
	copies []float32
}

// room returns memory for a copy of row i's stretch, or for half as many values and their weights.
func (s *stretches) room(i int) []float32 {
	const size = max(stretch, 2*simd.WeightOffset) + 16 // with a cache line over, so that rows fall in different cache sets
	if s.copies == nil {
		s.copies = make([]float32, tileSide*size)
	}
	return s.copies[i*size:][:size]
}

// scaled returns n values of each row, times their weights if they have any. That is all the weighting that a product needs.
func (s *stretches) scaled(rows side, from, n int) [][]float32 {
	for i, x := range rows.x {
		s.views[i] = slices.Clip(x)[from : from+n]
		if rows.z != nil {
			product := s.room(i)[:n]
			simd.Mul(product, s.views[i], rows.z[i][from:])
			s.views[i] = product
		}
	}
	return s.views[:len(rows.x)]
}

// paired returns n values of each row beside their weights, as [simd.Term.Weighted] reads them.
func (s *stretches) paired(rows side, from, n int) [][]float32 {
	for i, x := range rows.x {
		weights := ones
		if rows.z != nil {
			weights = slices.Clip(rows.z[i])[from:]
		}
		s.views[i] = s.room(i)
		copy(s.views[i], slices.Clip(x)[from:from+n])
		copy(s.views[i][simd.WeightOffset:], weights[:n])
	}
	return s.views[:len(rows.x)]
}

var ones = slices.Repeat([]float32{1}, simd.WeightOffset)
