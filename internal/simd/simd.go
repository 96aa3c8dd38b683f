// Package simd holds Kinema's hot loops.
//
// Each loop has a plain Go twin in portable.go, which is its specification, and
// AVX2 and AVX-512 forms that the module in gen writes from one source. The
// widest that the CPU supports is chosen at start-up; GODEBUG=cpu.avx512f=off
// or the purego build tag holds it back. The forms round differently, so results
// repeat exactly only on one instruction set.
//
// The first argument sets the length, and a shorter operand panics. An output
// may be the same slice as an input of an element-wise function, but may not
// overlap an input in any other way.
package simd

//go:generate go run -C gen . ..

// active is the best set of loops that this CPU can run.
var active = supported()[0]

// Name returns the instruction set in use: "avx512", "avx2" or "go".
func Name() string { return active.name }

// need panics unless every operand has n elements, since the assembly does not check.
func need(n int, operands ...[]float32) {
	for _, o := range operands {
		if len(o) < n {
			panic("simd: operand too short")
		}
	}
}

// Dot returns the sum of a[i]·b[i].
func Dot(a, b []float32) float32 {
	need(len(a), b)
	return active.dot(a, b)
}

// Axpy adds a·x[i] to dst[i].
func Axpy(dst []float32, a float32, x []float32) {
	need(len(dst), x)
	active.axpy(dst, a, x)
}

// Affine sets dst[i] to a·x[i] + b.
func Affine(dst []float32, a float32, x []float32, b float32) {
	need(len(dst), x)
	active.affine(dst, a, x, b)
}

// Mul sets dst[i] to a[i]·b[i].
func Mul(dst, a, b []float32) {
	need(len(dst), a, b)
	active.mul(dst, a, b)
}

// MulAdd adds a[i]·b[i] to dst[i].
func MulAdd(dst, a, b []float32) {
	need(len(dst), a, b)
	active.mulAdd(dst, a, b)
}

// Widen sets dst[i] to src[i].
func Widen(dst []float32, src []uint8) {
	if len(src) < len(dst) {
		panic("simd: operand too short")
	}
	whole := len(dst) &^ (active.lanes - 1)
	active.widen(dst[:whole], src)
	widenGo(dst[whole:], src[whole:])
}

// Filter sets dst[i] to the sum of taps[k]·src[i+k·stride]: a stride of 1
// filters along a row, and a stride of the row's length filters down columns.
func Filter(dst, src []float32, stride int, taps []float32) {
	need(span(len(taps), len(dst), stride), src)
	active.filter(dst, src, stride, taps)
}

// span returns how many elements lie from the first to the last of a strided window.
func span(rows, cols, stride int) int {
	if rows < 1 || cols < 0 || stride < 0 {
		panic("simd: bad window")
	}
	return (rows-1)*stride + cols
}

// PickAdd adds weight[i]·src[index[i]] to dst[i]. An index out of range reads the last element.
func PickAdd(dst, src []float32, index []int32, weight []float32) {
	need(len(dst), weight)
	if len(index) < len(dst) || len(src) == 0 {
		panic("simd: operand too short")
	}
	active.pickAdd(dst, src, index, weight)
}

// Warp sets dst[x] to the image src, of w×h pixels, read at (x+u[x], y+v[x]) by
// bilinear interpolation. Points outside read the nearest edge, and w and h are at least 2.
func Warp(dst, src []float32, w, h, y int, u, v []float32) {
	if w < 2 || h < 2 {
		panic("simd: image too small")
	}
	need(w*h, src)
	need(len(dst), u, v)
	active.warp(dst, src, w, h, y, u, v)
}

// Solve2 replaces each (p[i], q[i]) by the solution of a symmetric 2×2 system that has it
// as right-hand side, xx[i]+ridge and yy[i]+ridge on the diagonal, and xy[i] off it.
func Solve2(p, q, xx, xy, yy []float32, ridge float32) {
	need(len(p), q, xx, xy, yy)
	active.solve2(p, q, xx, xy, yy, ridge)
}

// Rectify divides each vector (u[i], v[i]) by its length plus soft, which is
// positive, and splits both components into their positive and negative parts.
func Rectify(uPos, uNeg, vPos, vNeg, u, v []float32, soft float32) {
	need(len(uPos), uNeg, vPos, vNeg, u, v)
	active.rectify(uPos, uNeg, vPos, vNeg, u, v, soft)
}

// WindowDot returns the dot product of packed, which is rows×cols, with the
// window of that size at the start of src, whose rows lie stride apart.
func WindowDot(packed, src []float32, rows, cols, stride int) float32 {
	need(rows*cols, packed)
	need(span(rows, cols, stride), src)
	return active.windowDot(packed, src, rows, cols, stride)
}

// WindowAxpy adds a times a window of src to packed, both laid out as for [WindowDot].
func WindowAxpy(packed []float32, a float32, src []float32, rows, cols, stride int) {
	need(rows*cols, packed)
	need(span(rows, cols, stride), src)
	active.windowAxpy(packed, a, src, rows, cols, stride)
}

// MaxPlus adds to dst[b] the largest score[a] + table[a·len(dst)+b]: one step of Viterbi.
func MaxPlus(dst, score, table []float32) {
	need(span(len(score), len(dst), len(dst)), table)
	active.maxPlus(dst, score, table)
}

// DotBlock sets dst[i·len(b)+j] to the dot product of the first n elements of a[i] and b[j].
// A pair's value does not depend on the other rows.
func DotBlock(dst []float32, a, b [][]float32, n int) {
	need(len(a)*len(b), dst)
	need(n, a...)
	need(n, b...)
	if len(a) == 0 || len(b) == 0 {
		return
	}
	active.dotBlock(dst, a, b, n)
}
