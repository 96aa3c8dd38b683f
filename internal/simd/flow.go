package simd

import "math"

// Run is how many pixels the loops in this file and in flowsolve.go take at a time.
// Each panics unless its first argument is a whole number of runs, or says otherwise.
const Run = 16

func needRuns(n int) {
	if n%Run != 0 {
		panic("simd: not a whole number of runs")
	}
}

// Halve shrinks a row: dst[i] is the mean of src[2i] to src[2i+3], weighted 1, 3, 3, 1.
func Halve(dst, src []float32) {
	needRuns(len(dst))
	need(2*len(dst)+2, src)
	halve[active](dst, src)
}

var halve = forms(halveGo)

func halveGo(dst, src []float32) {
	for i := range dst {
		s := src[2*i:][:4]
		dst[i] = (s[0] + s[3] + 3*(s[1]+s[2])) / 8
	}
}

// Double enlarges a row by linear interpolation: dst[2i] and dst[2i+1] lie a quarter of a sample before
// and after src[i+1]. dst may have any length, and src is [Run] longer than half of it.
func Double(dst, src []float32) {
	need(len(dst)/2+Run, src)
	double[active](dst, src)
}

var double = forms(doubleGo)

func doubleGo(dst, src []float32) {
	for i := range dst {
		dst[i] = 0.75*src[i/2+1] + 0.25*src[i/2+i%2*2]
	}
}

// Median3 sets dst[i] to the median of src[i], src[i+stride] and src[i+2·stride].
func Median3(dst, src []float32, stride int) {
	needRuns(len(dst))
	need(span(3, len(dst), stride), src)
	median3[active](dst, src, stride)
}

var median3 = forms(median3Go)

func median3Go(dst, src []float32, stride int) {
	for i := range dst {
		a, b, c := src[i], src[i+stride], src[i+2*stride]
		dst[i] = max(min(a, b), min(max(a, b), c))
	}
}

// Contrast sets dst[i] to the whole number nearest to 128 + 127·d/(|d|+soft), where d = image[i] − mean[i].
func Contrast(dst, image, mean []float32, soft float32) {
	needRuns(len(dst))
	need(len(dst), image, mean)
	contrast[active](dst, image, mean, soft)
}

var contrast = forms(contrastGo)

func contrastGo(dst, image, mean []float32, soft float32) {
	for i := range dst {
		d := image[i] - mean[i]
		dst[i] = 128 + float32(math.RoundToEven(float64(127*d/(max(d, -d)+soft))))
	}
}

// A Quad holds the four pixels that bilinear interpolation needs, so that one read fetches them:
// a pixel, the one to its right, and the two below those.
type Quad = [4]uint8

// Quads fills dst from an image of whole numbers in 0 to 255, whose rows lie stride apart.
func Quads(dst []Quad, src []float32, stride int) {
	needRuns(len(dst))
	need(span(2, len(dst)+1, stride), src)
	quads[active](dst, src, stride)
}

var quads = forms(quadsGo)

func quadsGo(dst []Quad, src []float32, stride int) {
	for i := range dst {
		dst[i] = Quad{uint8(src[i]), uint8(src[i+1]), uint8(src[i+stride]), uint8(src[i+stride+1])}
	}
}

// WarpQuads is [Warp] for an image of quads whose rows lie stride apart. A point
// more than half a pixel beyond the outermost samples gives NaN.
func WarpQuads(dst []float32, src []Quad, w, h, stride, y int, u, v []float32) {
	needRuns(len(dst))
	if n := span(h, w, stride); w < 1 || len(src) < n || n > math.MaxInt32 {
		panic("simd: bad window")
	}
	need(len(dst), u, v)
	warpQuads[active](dst, src, w, h, stride, y, u, v)
}

var warpQuads = forms(warpQuadsGo)

func warpQuadsGo(dst []float32, src []Quad, w, h, stride, y int, u, v []float32) {
	right, bottom := float32(w-1), float32(h-1)
	for x := range dst {
		px, py := float32(x)+u[x], float32(y)+v[x]
		if inside := px >= -0.5 && py >= -0.5 && px <= right+0.5 && py <= bottom+0.5; !inside {
			dst[x] = float32(math.NaN())
			continue
		}
		px, py = clamp(px, 0, right), clamp(py, 0, bottom)
		q := src[int(py)*stride+int(px)]
		fx, fy := px-float32(int(px)), py-float32(int(py))
		upper := float32(q[0]) + fx*(float32(q[1])-float32(q[0]))
		lower := float32(q[2]) + fx*(float32(q[3])-float32(q[2]))
		dst[x] = upper + fy*(lower-upper)
	}
}

// clamp is quicker than min and max, which take care over NaN and the sign of zero.
func clamp(x, low, high float32) float32 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// Mismatch sets dst[i] to |a[i] − b[i]|, or to limit where that is larger or NaN.
func Mismatch(dst, a, b []float32, limit float32) {
	needRuns(len(dst))
	need(len(dst), a, b)
	mismatch[active](dst, a, b, limit)
}

var mismatch = forms(mismatchGo)

func mismatchGo(dst, a, b []float32, limit float32) {
	for i := range dst {
		d := float32(math.Abs(float64(a[i] - b[i])))
		if !(d < limit) {
			d = limit
		}
		dst[i] = d
	}
}

// Adopt sums the 3×3 window of cost that starts at i. Where the sum is below best[i],
// it replaces best[i], and (newU[i], newV[i]) replaces (u[i], v[i]).
func Adopt(best, u, v, cost []float32, stride int, newU, newV []float32) {
	needRuns(len(best))
	need(len(best), u, v, newU, newV)
	need(span(3, len(best)+2, stride), cost)
	adopt[active](best, u, v, cost, stride, newU, newV)
}

var adopt = forms(adoptGo)

func adoptGo(best, u, v, cost []float32, stride int, newU, newV []float32) {
	column := func(i int) float32 { return cost[i] + cost[i+stride] + cost[i+2*stride] }
	left, middle := column(0), column(1)
	for i := range best {
		right := column(i + 2)
		if sum := left + middle + right; sum < best[i] {
			best[i], u[i], v[i] = sum, newU[i], newV[i]
		}
		left, middle = middle, right
	}
}
