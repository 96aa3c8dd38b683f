package trajectory

import (
	"math"

	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

type point struct{ x, y float32 }

func (p point) plus(q point) point    { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) times(f float32) point { return point{p.x * f, p.y * f} }
func (p point) over(q point) point    { return point{p.x / q.x, p.y / q.y} }
func (p point) squares() point        { return point{p.x * p.x, p.y * p.y} }
func (p point) roots() point          { return point{root(p.x), root(p.y)} }
func (p point) squared() float32      { return p.x*p.x + p.y*p.y }
func (p point) length() float32       { return root(p.squared()) }

func root(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// field is a vector for each pixel: its x and its y.
type field [2]plane.Floats

func (f *field) resize(w, h int) {
	f[0].Resize(w, h)
	f[1].Resize(w, h)
}

// resample sets f to src at w×h pixels. The vectors keep their lengths.
func (f *field) resample(r *plane.Resampler, w, h int, src field) {
	f.resize(w, h)
	for c, component := range src {
		if component.W == w && component.H == h {
			copy(f[c].Pix, component.Pix)
		} else {
			r.Floats(&f[c], w, h, component, component.Bounds())
		}
	}
}

// stretch sets f to src, which may be f, with each component multiplied by its factor.
func (f *field) stretch(src field, factors point) {
	f.resize(src[0].W, src[0].H)
	simd.Affine(f[0].Pix, factors.x, src[0].Pix, 0)
	simd.Affine(f[1].Pix, factors.y, src[1].Pix, 0)
}

var difference = []float32{-1, 1}

// differentiate sets f to the differences between each pixel's neighbours, and to 0 where it lacks one.
func (f *field) differentiate(src plane.Floats) {
	w, n := src.W, len(src.Pix)
	f.resize(w, src.H)
	dx, dy := f[0].Pix, f[1].Pix
	simd.Filter(dx[1:n-1], src.Pix, 2, difference)
	simd.Filter(dy[w:n-w], src.Pix, 2*w, difference)
	for i := 0; i < n; i += w {
		dx[i], dx[i+w-1] = 0, 0
	}
	clear(dy[:w])
	clear(dy[n-w:])
}

// A probe interpolates a field at the points of a frame.
type probe struct {
	xs, ys []float32
	w, h   int
	zoom   point // samples to one of the frame's pixels
}

// over returns a probe of the field, which covers a frame of the given size.
func (f *field) over(size point) probe {
	w, h := f[0].W, f[0].H
	return probe{f[0].Pix, f[1].Pix, w, h, point{float32(w), float32(h)}.over(size)}
}

func (f *probe) at(p point) point {
	x, fx := between(p.x*f.zoom.x-0.5, f.w)
	y, fy := between(p.y*f.zoom.y-0.5, f.h)
	vector := func(i int) point { return point{f.xs[i], f.ys[i]} }
	i := y*f.w + x
	return blend(blend(vector(i), vector(i+1), fx), blend(vector(i+f.w), vector(i+f.w+1), fx), fy)
}

// between returns the first of the two samples, among n, that are nearest to a position, and how far on it lies.
func between(position float32, n int) (int, float32) {
	i := min(max(int(position), 0), n-2)
	return i, position - float32(i)
}

func blend(a, b point, fraction float32) point { return a.plus(b.minus(a).times(fraction)) }
