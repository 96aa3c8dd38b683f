package simd

import "math"

// loops is one instruction set's form of every hot loop.
type loops struct {
	name  string
	lanes int

	dot        func(a, b []float32) float32
	axpy       func(dst []float32, a float32, x []float32)
	affine     func(dst []float32, a float32, x []float32, b float32)
	mul        func(dst, a, b []float32)
	mulAdd     func(dst, a, b []float32)
	widen      func(dst []float32, src []uint8) // whole vectors only
	filter     func(dst, src []float32, stride int, taps []float32)
	pickAdd    func(dst, src []float32, index []int32, weight []float32)
	warp       func(dst, src []float32, w, h, y int, u, v []float32)
	solve2     func(p, q, xx, xy, yy []float32, ridge float32)
	rectify    func(uPos, uNeg, vPos, vNeg, u, v []float32, soft float32)
	windowDot  func(packed, src []float32, rows, cols, stride int) float32
	windowAxpy func(packed []float32, a float32, src []float32, rows, cols, stride int)
	maxPlus    func(dst, score, table []float32)
	dotBlock   func(dst []float32, a, b [][]float32, n int)
}

var portable = loops{
	name: "go", lanes: 1,
	dot: dotGo, axpy: axpyGo, affine: affineGo, mul: mulGo, mulAdd: mulAddGo, widen: widenGo,
	filter: filterGo, pickAdd: pickAddGo, warp: warpGo, solve2: solve2Go, rectify: rectifyGo,
	windowDot: windowDotGo, windowAxpy: windowAxpyGo, maxPlus: maxPlusGo, dotBlock: dotBlockGo,
}

func dotGo(a, b []float32) float32 {
	// Four sums hide the latency of addition.
	var s0, s1, s2, s3 float32
	for len(a) >= 4 && len(b) >= 4 {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
		a, b = a[4:], b[4:]
	}
	for i, x := range a {
		s0 += x * b[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyGo(dst []float32, a float32, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] += a * v
	}
}

func affineGo(dst []float32, a float32, x []float32, b float32) {
	for i, v := range x[:len(dst)] {
		dst[i] = a*v + b
	}
}

func mulGo(dst, a, b []float32) {
	for i, v := range a[:len(dst)] {
		dst[i] = v * b[i]
	}
}

func mulAddGo(dst, a, b []float32) {
	for i, v := range a[:len(dst)] {
		dst[i] += v * b[i]
	}
}

func widenGo(dst []float32, src []uint8) {
	for i, v := range src[:len(dst)] {
		dst[i] = float32(v)
	}
}

func filterGo(dst, src []float32, stride int, taps []float32) {
	clear(dst)
	for k, tap := range taps {
		axpyGo(dst, tap, src[k*stride:])
	}
}

func pickAddGo(dst, src []float32, index []int32, weight []float32) {
	for i, at := range index[:len(dst)] {
		dst[i] += weight[i] * src[min(uint32(at), uint32(len(src)-1))]
	}
}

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

func solve2Go(p, q, xx, xy, yy []float32, ridge float32) {
	for i := range p {
		a, b, c := xx[i]+ridge, xy[i], yy[i]+ridge
		inverse := 1 / (a*c - b*b)
		p[i], q[i] = (c*p[i]-b*q[i])*inverse, (a*q[i]-b*p[i])*inverse
	}
}

func rectifyGo(uPos, uNeg, vPos, vNeg, u, v []float32, soft float32) {
	for i := range uPos {
		scale := 1 / (float32(math.Sqrt(float64(u[i]*u[i]+v[i]*v[i]))) + soft)
		x, y := u[i]*scale, v[i]*scale
		uPos[i], uNeg[i], vPos[i], vNeg[i] = max(x, 0), max(-x, 0), max(y, 0), max(-y, 0)
	}
}

func windowDotGo(packed, src []float32, rows, cols, stride int) float32 {
	var sum float32
	for r := range rows {
		sum += dotGo(packed[r*cols:][:cols], src[r*stride:])
	}
	return sum
}

func windowAxpyGo(packed []float32, a float32, src []float32, rows, cols, stride int) {
	for r := range rows {
		axpyGo(packed[r*cols:][:cols], a, src[r*stride:])
	}
}

func maxPlusGo(dst, score, table []float32) {
	for b := range dst {
		best := score[0] + table[b]
		for a, s := range score {
			if v := s + table[a*len(dst)+b]; v > best {
				best = v
			}
		}
		dst[b] += best
	}
}

func dotBlockGo(dst []float32, a, b [][]float32, n int) {
	for i, x := range a {
		for j, y := range b {
			dst[i*len(b)+j] = dotGo(x[:n], y)
		}
	}
}
