package plane

import (
	"math"
	"slices"

	"example.com/kinema/internal/simd"
)

// A Resampler cuts a rectangle out of a plane and brings it to a set size, with
// a triangle filter that widens as the picture shrinks, so that it does not alias.
// Beyond the plane the edge pixels repeat. It keeps its tables while the geometry
// stays the same. The zero value is ready, for one goroutine at a time.
type Resampler struct {
	across, down axis
	wide, band   Floats
}

// bandRows are filtered down the columns and then along, while they are in the nearest cache.
const bandRows = 16

// axis says which source samples make each output sample along one direction.
type axis struct {
	geometry geometry
	lo, hi   int     // the source samples in use
	taps     int     // per output sample
	first    []int32 // each output's first source sample, from lo
	byOutput []float32
	byTap    []float32
	picks    simd.Picks
}

type geometry struct {
	start, length float32
	source, size  int
}

func (a *axis) plan(g geometry) {
	if g == a.geometry {
		return
	}
	step := float64(g.length) / float64(g.size)
	radius := max(step, 1)
	reach := int(math.Ceil(2 * radius))
	a.geometry, a.taps = g, min(reach, g.source)
	a.first = slices.Grow(a.first[:0], g.size)[:g.size]
	a.byOutput = slices.Grow(a.byOutput[:0], g.size*a.taps)[:g.size*a.taps]
	a.byTap = slices.Grow(a.byTap[:0], g.size*a.taps)[:g.size*a.taps]
	clear(a.byOutput)
	for i := range g.size {
		centre := float64(g.start) + (float64(i)+0.5)*step - 0.5
		from := int(math.Floor(centre-radius)) + 1
		first := clamp(from, g.source-a.taps+1)
		weights := a.byOutput[i*a.taps:][:a.taps]
		for s := from; s < from+reach; s++ {
			if w := radius - math.Abs(float64(s)-centre); w > 0 {
				weights[clamp(s, g.source)-first] += float32(w)
			}
		}
		normalise(weights)
		for k, w := range weights {
			a.byTap[k*g.size+i] = w
		}
		if i == 0 {
			a.lo = first
		}
		a.first[i], a.hi = int32(first-a.lo), first+a.taps
	}
	a.picks.Set(a.first, a.byTap)
}

func (r *Resampler) plan(w, h int, from Rect, sourceW, sourceH int) {
	r.across.plan(geometry{from.X, from.W, sourceW, w})
	r.down.plan(geometry{from.Y, from.H, sourceH, h})
}

// Floats sets dst to the part of src within from, at w×h pixels.
func (r *Resampler) Floats(dst *Floats, w, h int, src Floats, from Rect) {
	r.plan(w, h, from, src.W, src.H)
	r.apply(dst, src.Pix[r.down.lo*src.W+r.across.lo:], src.W)
}

// Bytes is [Resampler.Floats] for a plane of bytes. Values stay in 0 to 255.
func (r *Resampler) Bytes(dst *Floats, w, h int, src Bytes, from Rect) {
	r.plan(w, h, from, src.W, src.H)
	r.wide.Resize(r.across.hi-r.across.lo, r.down.hi-r.down.lo)
	for y := range r.wide.H {
		simd.Widen(r.wide.Row(y), src.Row(r.down.lo + y)[r.across.lo:])
	}
	r.apply(dst, r.wide.Pix, r.wide.W)
}

// apply takes the source from the first sample in use.
func (r *Resampler) apply(dst *Floats, src []float32, stride int) {
	x, y := &r.across, &r.down
	dst.Resize(len(x.first), len(y.first))
	r.band.Resize(x.hi-x.lo+simd.PickSlack, bandRows)
	for top := 0; top < dst.H; top += bandRows {
		rows := min(bandRows, dst.H-top)
		for i := top; i < top+rows; i++ {
			simd.Filter(r.band.Row(i - top)[:x.hi-x.lo], src[int(y.first[i])*stride:], stride, y.byOutput[i*y.taps:][:y.taps])
		}
		x.picks.Apply(dst.Pix[top*dst.W:], r.band.Pix, rows, r.band.W)
	}
}

// Bounds returns the rectangle that covers the whole plane.
func (p Of[T]) Bounds() Rect { return Rect{W: float32(p.W), H: float32(p.H)} }
