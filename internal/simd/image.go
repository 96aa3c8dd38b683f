package simd

import "slices"

// Filter sets dst[i] to the sum of taps[k]·src[i+k·stride]: a stride of 1
// filters along a row, and a stride of the row's length filters down columns.
func Filter(dst, src []float32, stride int, taps []float32) {
	need(span(len(taps), len(dst), stride), src)
	filter[active](dst, src, stride, taps)
}

var filter = forms(filterGo)

// filterGo takes four outputs at a time, so that their sums stay in registers and overlap.
func filterGo(dst, src []float32, stride int, taps []float32) {
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		var a, b, c, d float32
		for k, tap := range taps {
			x := (*[4]float32)(src[i+k*stride:])
			a, b, c, d = a+tap*x[0], b+tap*x[1], c+tap*x[2], d+tap*x[3]
		}
		out := (*[4]float32)(dst[i:])
		out[0], out[1], out[2], out[3] = a, b, c, d
	}
	for ; i < len(dst); i++ {
		var sum float32
		for k, tap := range taps {
			sum += tap * src[i+k*stride]
		}
		dst[i] = sum
	}
}

// Picks is a filter along a row whose every output has its own taps and its own place to start from.
type Picks struct {
	first   []int32
	weights []float32 // tap by tap
	taps    int
	end     int  // of the samples that are read
	near    bool // a vector's outputs start within two vectors of samples, so that no gather is needed
}

// PickSlack is how many values beyond a row's last sample [Picks.Apply] may read, though it does not use them.
const PickSlack = 32

// Set makes output i the sum of weights[k·len(first)+i]·src[first[i]+k], over the taps k. There is
// at least one output and one tap, and first never falls. The slices are kept, and must not change.
func (p *Picks) Set(first []int32, weights []float32) {
	if first[0] < 0 || !slices.IsSorted(first) || len(weights) < len(first) {
		panic("simd: bad picks")
	}
	last, taps, n := len(first)-1, len(weights)/len(first), lanes[active]
	*p = Picks{first: first, weights: weights, taps: taps, end: int(first[last]) + taps, near: true}
	for i := 0; i <= last; i += n {
		p.near = p.near && int(first[min(i+n-1, last)]-first[i]) < 2*n
	}
}

// Apply filters rows of src, which start stride apart, to consecutive rows of dst.
func (p *Picks) Apply(dst, src []float32, rows, stride int) {
	need(span(rows, p.end+PickSlack, stride), src)
	need(rows*len(p.first), dst)
	form := &pickFar
	if p.near {
		form = &pickNear
	}
	form[active](dst, src, p.first, p.weights, p.taps, rows, stride)
}

var pickNear, pickFar = forms(pickGo), forms(pickGo)

func pickGo(dst, src []float32, first []int32, weights []float32, taps, rows, stride int) {
	n := len(first)
	for row := range rows {
		out, in := dst[row*n:][:n], src[row*stride:]
		for i, at := range first {
			var sum float32
			for k, sample := range in[at:][:taps] {
				sum += weights[k*n+i] * sample
			}
			out[i] = sum
		}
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
