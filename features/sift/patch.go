package sift

import (
	"math"

	"example.com/kinema/internal/simd"
)

const (
	cellsAcross    = 4
	bins           = simd.Octants
	descriptorSize = cellsAcross * cellsAcross * bins

	// faint is a gradient, in grey levels a pixel, that is added to every bin. It is about that of
	// rounding to bytes, so flat patches share one descriptor instead of magnifying their noise.
	faint = 0.05
	// peak is Lowe's cap on a bin, as a share of the patch's length, so that no one edge dominates.
	peak = 0.2
	// deviation is that of Lowe's Gaussian window, in cells.
	deviation = cellsAcross / 2
)

// patch holds the bins of 4×4 cells.
type patch [descriptorSize]float32

// For each bin: its weight, how far it points to the right, and the bin that is its mirror image.
var window, rightwards, reflection = func() (window, rightwards patch, reflection [descriptorSize]uint8) {
	const middle = (cellsAcross - 1) / 2.0
	for i := range descriptorSize {
		y, x, direction := i/bins/cellsAcross, i/bins%cellsAcross, i%bins
		distance := math.Hypot(float64(x)-middle, float64(y)-middle) / deviation
		window[i] = float32(math.Exp(-distance * distance / 2))
		rightwards[i] = float32(math.Cos(2 * math.Pi * float64(direction) / bins))
		reflection[i] = uint8((y*cellsAcross+cellsAcross-1-x)*bins + (bins+bins/2-direction)%bins)
	}
	return window, rightwards, reflection
}()

// describe writes the patch's descriptor, and spoils the patch.
func (p *patch) describe(dst []float32, keepSides bool) {
	simd.Affine(p[:], 1, p[:], faint)
	simd.Mul(p[:], p[:], window[:])
	simd.CappedRoot(p[:], p[:], peak*p.length())
	scale := 1 / p.length()
	if keepSides || simd.Dot(p[:], rightwards[:]) >= 0 {
		simd.Affine(dst, scale, p[:], 0)
		return
	}
	for i := range dst[:descriptorSize] {
		dst[i] = scale * p[reflection[i]]
	}
}

func (p *patch) length() float32 { return float32(math.Sqrt(float64(simd.Dot(p[:], p[:])))) }
