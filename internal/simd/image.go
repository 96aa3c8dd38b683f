package simd

// Filter sets dst[i] to the sum of taps[k]·src[i+k·stride]: a stride of 1
// filters along a row, and a stride of the row's length filters down columns.
func Filter(dst, src []float32, stride int, taps []float32) {
	need(span(len(taps), len(dst), stride), src)
	filter[active](dst, src, stride, taps)
}

var filter = forms(filterGo)

func filterGo(dst, src []float32, stride int, taps []float32) {
	clear(dst)
	for k, tap := range taps {
		axpyGo(dst, tap, src[k*stride:])
	}
}

// PickAdd adds weight[i]·src[index[i]] to dst[i]. An index out of range reads the last element.
func PickAdd(dst, src []float32, index []int32, weight []float32) {
	need(len(dst), weight)
	if len(index) < len(dst) || len(src) == 0 {
		panic("simd: operand too short")
	}
	pickAdd[active](dst, src, index, weight)
}

var pickAdd = forms(pickAddGo)

func pickAddGo(dst, src []float32, index []int32, weight []float32) {
	for i, at := range index[:len(dst)] {
		dst[i] += weight[i] * src[min(uint32(at), uint32(len(src)-1))]
	}
}

// Warp sets dst[x] to the image src, of w×h pixels, read at (x+u[x], y+v[x]) by
// bilinear interpolation. Points outside read the nearest edge, and w and h are at least 2.
func Warp(dst, src []float32, w, h, y int, u, v []float32) {
	if w < 2 || h < 2 {
		panic("simd: image too small")
	}
	need(w*h, src)
	need(len(dst), u, v)
	warp[active](dst, src, w, h, y, u, v)
}

var warp = forms(warpGo)

func warpGo(dst, src []float32, w, h, y int, u, v []float32) {
	for x := range dst {
		x0, fx := locate(float32(x)+u[x], w)
		y0, fy := locate(float32(y)+v[x], h)
		p := src[y0*w+x0:]
		top := p[0] + fx*(p[1]-p[0])
		bottom := p[w] + fx*(p[w+1]-p[w])
		dst[x] = top + fy*(bottom-top)
	}
}

// locate returns the sample at or before position p among n, never the last, and how far p lies beyond it.
func locate(p float32, n int) (int, float32) {
	if !(p > 0) { // NaN too
		return 0, 0
	}
	if p >= float32(n-1) {
		return n - 2, 1
	}
	return int(p), p - float32(int(p))
}

// WindowDot returns the dot product of packed, which is rows×cols, with the
// window of that size at the start of src, whose rows lie stride apart.
func WindowDot(packed, src []float32, rows, cols, stride int) float32 {
	need(rows*cols, packed)
	need(span(rows, cols, stride), src)
	return windowDot[active](packed, src, rows, cols, stride)
}

var windowDot = forms(windowDotGo)

func windowDotGo(packed, src []float32, rows, cols, stride int) float32 {
	var sum float32
	for r := range rows {
		sum += dotGo(packed[r*cols:][:cols], src[r*stride:])
	}
	return sum
}

// WindowAxpy adds a times a window of src to packed, both laid out as for [WindowDot].
func WindowAxpy(packed []float32, a float32, src []float32, rows, cols, stride int) {
	need(rows*cols, packed)
	need(span(rows, cols, stride), src)
	windowAxpy[active](packed, a, src, rows, cols, stride)
}

var windowAxpy = forms(windowAxpyGo)

func windowAxpyGo(packed []float32, a float32, src []float32, rows, cols, stride int) {
	for r := range rows {
		axpyGo(packed[r*cols:][:cols], a, src[r*stride:])
	}
}
