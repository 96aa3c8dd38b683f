package plane

import (
	"math"

	"example.com/kinema/internal/simd"
)

// Gaussian returns the taps of a Gaussian, cut at two and a half deviations and summing to 1.
func Gaussian(sigma float64) []float32 {
	radius := int(math.Round(2.5 * sigma))
	taps := make([]float32, 2*radius+1)
	for i := range taps {
		d := float64(i-radius) / sigma
		taps[i] = float32(math.Exp(-d * d / 2))
	}
	normalise(taps)
	return taps
}

func normalise(taps []float32) {
	var sum float32
	for _, t := range taps {
		sum += t
	}
	for i := range taps {
		taps[i] /= sum
	}
}

// A Filter applies separable filters and keeps its working memory between calls.
// The zero value is ready, for one goroutine at a time.
type Filter struct {
	padded, columns Floats
}

// Apply correlates src with across along its rows and with down along its
// columns. Both have an odd length, the edge pixels repeat, and dst may be src.
func (f *Filter) Apply(dst *Floats, src Floats, across, down []float32) {
	rx, ry := len(across)/2, len(down)/2
	f.padded.Resize(src.W+2*rx, src.H+2*ry)
	for y := range f.padded.H {
		in, out := src.Row(clamp(y-ry, src.H)), f.padded.Row(y)
		copy(out[rx:], in)
		fill(out[:rx], in[0])
		fill(out[rx+src.W:], in[src.W-1])
	}
	f.columns.Resize(f.padded.W, src.H)
	simd.Filter(f.columns.Pix, f.padded.Pix, f.padded.W, down)
	dst.Resize(src.W, src.H)
	for y := range dst.H {
		simd.Filter(dst.Row(y), f.columns.Row(y), 1, across)
	}
}

func clamp(i, n int) int { return min(max(i, 0), n-1) }

func fill(s []float32, v float32) {
	for i := range s {
		s[i] = v
	}
}
