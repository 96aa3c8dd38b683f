package kernel

import (
	"context"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/matrix"
)

// A shape is the most rows along each side of a tile. Its width is a whole number of panels, and at most its height.
type shape struct{ height, width int }

// shared is small enough that a small matrix has a tile for every core.
var shared = shape{4 * bandRows, 256}

// serial returns the shape for one goroutine, given the rows of one side.
func serial(x [][]float32, weighted bool) shape {
	const height = 34 * bandRows // the panels serve so many rows that making them costs little
	if weighted || len(x) > 0 && len(x[0]) >= shortestFolded {
		return shape{height, 1024} // a row is fetched, prepared and measured once for each tile
	}
	return shape{height, 256} // the panels all stay in a level-2 cache
}

// Block sets dst[i][j] to Σ_l za[i][l]·zb[j][l]·d(a[i][l], b[j][l]), on one goroutine. Either of za
// and zb may be nil. A pair's sum does not depend on the other rows, and is symmetric bit for bit.
func Block(dst matrix.Dense, d Distance, a, b, za, zb [][]float32) {
	checkShape(dst, len(a), len(b))
	for _, t := range allTiles(d, side{x: a, z: za}, side{x: b, z: zb}, serial(a, za != nil || zb != nil)) {
		t.compute(dst)
	}
}

// Triangle gives the result of Block(dst, d, x, x, z, z) in half the time, by mirroring the lower triangle.
func Triangle(dst matrix.Dense, d Distance, x, z [][]float32) {
	checkShape(dst, len(x), len(x))
	for _, t := range lowerTiles(d, side{x: x, z: z}, serial(x, z != nil)) {
		t.compute(dst)
	}
}

// Whole returns the result of [Triangle], computed on every core.
func Whole(ctx context.Context, d Distance, x, z [][]float32) (matrix.Dense, error) {
	dst := matrix.New(len(x), len(x))
	return dst, computeAll(ctx, dst, lowerTiles(d, side{x: x, z: z}, shared))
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

// side is the rows along one side of a tile, and the place of the first in the whole matrix.
type side struct {
	first int
	x, z  [][]float32
	// magnitudes, unless nil, are added to as the rows are summed by a shortcut.
	magnitudes []magnitude
}

// cut returns up to size rows, starting at from.
func (s side) cut(from, size int) side {
	end := min(from+size, len(s.x))
	if s.z != nil {
		s.z = s.z[from:end]
	}
	if s.magnitudes != nil {
		s.magnitudes = s.magnitudes[from:end]
	}
	s.first, s.x = s.first+from, s.x[from:end]
	return s
}

func (s side) pick(at []int) side { return side{x: matrix.Pick(s.x, at), z: matrix.Pick(s.z, at)} }

func allTiles(d Distance, a, b side, s shape) (tiles []tile) {
	for i := 0; i < len(a.x); i += s.height {
		for j := 0; j < len(b.x); j += s.width {
			tiles = append(tiles, tile{d.term(), a.cut(i, s.height), b.cut(j, s.width), false})
		}
	}
	return tiles
}

func lowerTiles(d Distance, all side, s shape) (tiles []tile) {
	for j := 0; j < len(all.x); j += s.width {
		for i := j; i < len(all.x); i += s.height {
			tiles = append(tiles, tile{d.term(), all.cut(i, s.height), all.cut(j, s.width), true})
		}
	}
	return tiles
}
