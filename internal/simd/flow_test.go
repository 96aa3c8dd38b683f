package simd

import (
	"math"
	"testing"
	"unsafe"
)

// cells returns n cells in the arena, with links of positive strength.
func (a *arena) cells(n int) []Cell {
	values := a.floats((n + 1) * cellParts * Run)
	cells := unsafe.Slice((*Cell)(unsafe.Pointer(&values[0])), n)
	for i := range cells {
		for _, part := range []int{cellRight, cellDown} {
			affineGo(cells[i][part][:], 0.5, cells[i][part][:], 0.5)
		}
	}
	return cells
}

// holed returns random values of which a few are NaN.
func (a *arena) holed(n int) []float32 {
	s := a.floats(n)
	for range n / 20 {
		s[a.IntN(n)] = float32(math.NaN())
	}
	return s
}

func TestFlowLoopsAgree(t *testing.T) {
	inRuns := func(call func(a *arena, n int)) func(*arena, int) {
		return func(a *arena, n int) { call(a, n%5*Run) }
	}
	agree(t, map[string]func(a *arena, n int){
		"Halve":    inRuns(func(a *arena, n int) { Halve(a.floats(n), a.floats(2*n+2)) }),
		"Double":   func(a *arena, n int) { Double(a.floats(n), a.floats(n/2+Run)) },
		"Median3":  inRuns(func(a *arena, n int) { Median3(a.floats(n), a.floats(n+14), 7) }),
		"Contrast": inRuns(func(a *arena, n int) { Contrast(a.floats(n), a.scaled(n, 50), a.floats(n), 8) }),
		"Mismatch": inRuns(func(a *arena, n int) { Mismatch(a.floats(n), a.holed(n), a.floats(n), 1) }),
		"Quads and WarpQuads": inRuns(func(a *arena, n int) {
			w, h, stride := 1+a.IntN(3*Run), 1+a.IntN(9), 3*Run
			image, packed := a.floats((h+1)*stride+1), make([]Quad, h*stride)
			for i := range image {
				image[i] = float32(a.IntN(256))
			}
			Quads(packed, image, stride)
			u, v := a.holed(n), a.scaled(n, 3)
			if n > 0 {
				u[1], v[2] = -1e30, float32(math.Inf(1))
			}
			WarpQuads(a.floats(n), packed, w, h, stride, a.IntN(h), u, v)
		}),
		"Adopt": inRuns(func(a *arena, n int) {
			Adopt(a.floats(n), a.floats(n), a.floats(n), a.floats(n+2+2*21), 21, a.floats(n), a.floats(n))
		}),
		"Couple": inRuns(func(a *arena, n int) { Couple(a.cells(n/Run), a.holed(n+22), 21, 0.1, 0.4, 0.5) }),
		"Linearise": inRuns(func(a *arena, n int) {
			Linearise(a.cells(n/Run), a.holed(n+42), a.holed(n+42), 21, a.floats(n), a.floats(n))
		}),
		"Relax": inRuns(func(a *arena, n int) {
			stride := Run * (1 + a.IntN(3))
			Relax(a.cells((n+stride)/Run), a.floats(n+stride), a.floats(n+stride), stride, 0.5, 0.3)
		}),
	})
}
