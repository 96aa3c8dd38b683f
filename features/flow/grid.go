package flow

import (
	"math"
	"slices"

	"example.com/kinema/internal/simd"
)

// margin is how many pixels beyond each side of a grid may be read: as far as flow is borrowed from.
const margin = borrowDistance

// A grid is a plane with a margin all round and rows of whole vectors, so that one
// loop can sweep it from end to end with no special case at the edges.
// The left margin of a row is the end of the row before.
type grid struct {
	w, h, stride int
	pix          []float32
}

// wholeRuns rounds n up to what the vector loops take.
func wholeRuns(n int) int { return (n + simd.Run - 1) / simd.Run * simd.Run }

// sized returns a slice of length n, in the same memory if it can.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// resize leaves the values unspecified.
func (g *grid) resize(w, h int) {
	g.w, g.h, g.stride = w, h, wholeRuns(w+2*margin)
	g.pix = sized(g.pix, (h+2*(margin+1))*g.stride)
}

// from returns everything from pixel (x, y) on.
func (g *grid) from(x, y int) []float32 { return g.pix[(y+margin+1)*g.stride+x:] }

// row returns row y, rounded up to whole runs.
func (g *grid) row(y int) []float32 { return g.from(0, y)[:wholeRuns(g.w)] }

// body returns the rows of the image as one slice, with the margins between them.
func (g *grid) body() []float32 { return g.from(0, 0)[:g.h*g.stride] }

// extend repeats the edge pixels through the margin.
func (g *grid) extend() {
	for y := range g.h {
		line := g.from(-margin, y)[:g.w+2*margin]
		first, last := line[margin], line[margin+g.w-1]
		*(*[margin]float32)(line) = [margin]float32{first, first, first, first}
		*(*[margin]float32)(line[margin+g.w:]) = [margin]float32{last, last, last, last}
	}
	for y := range margin {
		copy(g.from(-margin, -1-y)[:g.stride], g.from(-margin, 0))
		copy(g.from(-margin, g.h+y)[:g.stride], g.from(-margin, g.h-1))
	}
}

// unknown is enough NaN to cover the gap between two rows.
var unknown = slices.Repeat([]float32{float32(math.NaN())}, 2*margin+simd.Run)

// fence surrounds the image with NaN, which the solver's loops take to mean that nothing is known there.
func (g *grid) fence() {
	for y := -2; y <= g.h; y++ {
		copy(g.from(g.w, y)[:g.stride-g.w], unknown)
	}
	for x := 0; x < g.w; x += simd.Run {
		copy(g.from(x, -1)[:simd.Run], unknown)
		copy(g.from(x, g.h)[:simd.Run], unknown)
	}
}
