package simd

import "math"

// Dot returns the sum of a[i]·b[i].
func Dot(a, b []float32) float32 {
	need(len(a), b)
	return dot[active](a, b)
}

var dot = forms(dotGo)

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

// Axpy adds a·x[i] to dst[i].
func Axpy(dst []float32, a float32, x []float32) {
	need(len(dst), x)
	axpy[active](dst, a, x)
}

var axpy = forms(axpyGo)

func axpyGo(dst []float32, a float32, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] += a * v
	}
}

// Affine sets dst[i] to a·x[i] + b.
func Affine(dst []float32, a float32, x []float32, b float32) {
	need(len(dst), x)
	affine[active](dst, a, x, b)
}

var affine = forms(affineGo)

func affineGo(dst []float32, a float32, x []float32, b float32) {
	for i, v := range x[:len(dst)] {
		dst[i] = a*v + b
	}
}

// Mul sets dst[i] to a[i]·b[i].
func Mul(dst, a, b []float32) {
	need(len(dst), a, b)
	mul[active](dst, a, b)
}

var mul = forms(mulGo)

func mulGo(dst, a, b []float32) {
	for i, v := range a[:len(dst)] {
		dst[i] = v * b[i]
	}
}

// MulAdd adds a[i]·b[i] to dst[i].
func MulAdd(dst, a, b []float32) {
	need(len(dst), a, b)
	mulAdd[active](dst, a, b)
}

var mulAdd = forms(mulAddGo)

func mulAddGo(dst, a, b []float32) {
	for i, v := range a[:len(dst)] {
		dst[i] += v * b[i]
	}
}

// Widen sets dst[i] to src[i].
func Widen(dst []float32, src []uint8) {
	if len(src) < len(dst) {
		panic("simd: operand too short")
	}
	whole := len(dst) &^ (lanes[active] - 1)
	widen[active](dst[:whole], src)
	widenGo(dst[whole:], src[whole:])
}

var widen = forms(widenGo)

func widenGo(dst []float32, src []uint8) {
	for i, v := range src[:len(dst)] {
		dst[i] = float32(v)
	}
}

// Solve2 replaces each (p[i], q[i]) by the solution of a symmetric 2×2 system that has it
// as right-hand side, xx[i]+ridge and yy[i]+ridge on the diagonal, and xy[i] off it.
func Solve2(p, q, xx, xy, yy []float32, ridge float32) {
	need(len(p), q, xx, xy, yy)
	solve2[active](p, q, xx, xy, yy, ridge)
}

var solve2 = forms(solve2Go)

func solve2Go(p, q, xx, xy, yy []float32, ridge float32) {
	for i := range p {
		a, b, c := xx[i]+ridge, xy[i], yy[i]+ridge
		inverse := 1 / (a*c - b*b)
		p[i], q[i] = (c*p[i]-b*q[i])*inverse, (a*q[i]-b*p[i])*inverse
	}
}

// Rectify divides each vector (u[i], v[i]) by its length plus soft, which is
// positive, and splits both components into their positive and negative parts.
func Rectify(uPos, uNeg, vPos, vNeg, u, v []float32, soft float32) {
	need(len(uPos), uNeg, vPos, vNeg, u, v)
	rectify[active](uPos, uNeg, vPos, vNeg, u, v, soft)
}

var rectify = forms(rectifyGo)

func rectifyGo(uPos, uNeg, vPos, vNeg, u, v []float32, soft float32) {
	for i := range uPos {
		scale := 1 / (float32(math.Sqrt(float64(u[i]*u[i]+v[i]*v[i]))) + soft)
		x, y := u[i]*scale, v[i]*scale
		uPos[i], uNeg[i], vPos[i], vNeg[i] = max(x, 0), max(-x, 0), max(y, 0), max(-y, 0)
	}
}

// MaxPlus adds to dst[b] the largest score[a] + table[a·len(dst)+b]: one step of Viterbi.
func MaxPlus(dst, score, table []float32) {
	need(span(len(score), len(dst), len(dst)), table)
	maxPlus[active](dst, score, table)
}

var maxPlus = forms(maxPlusGo)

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
