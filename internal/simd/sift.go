package simd

import "math"

// CappedRoot sets dst[i] to the square root of the smaller of x[i] and limit.
func CappedRoot(dst, x []float32, limit float32) {
	need(len(dst), x)
	cappedRoot[active](dst, x, limit)
}

var cappedRoot = forms(cappedRootGo)

func cappedRootGo(dst, x []float32, limit float32) {
	for i := range dst {
		dst[i] = float32(math.Sqrt(float64(min(x[i], limit))))
	}
}
