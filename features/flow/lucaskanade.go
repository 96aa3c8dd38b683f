package flow

import (
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

const (
	// minSide is the least short side that a pyramid level may have.
	minSide = 12
	// ridge, in squared grey levels per pixel, pulls the flow to zero where there is no texture to measure it by.
	ridge = 6
)

var (
	window     = plane.Gaussian(2)
	derivative = []float32{-0.5, 0, 0.5}
	smoothing  = []float32{0.125, 0.75, 0.125}
)

// LucasKanade is pyramidal Lucas-Kanade flow. It keeps its working memory between
// calls. The zero value is ready, for one goroutine at a time.
type LucasKanade struct {
	filter plane.Filter
	flow   Field

	dx, dy, xx, xy, yy, residual plane.Floats

	shrink, grow  plane.Resampler
	first, second plane.Floats // at half the size
	coarser       *LucasKanade
}

// Between returns the flow from first to second, which are of one size, at least
// 2×2, with grey levels of 0 to 255. The result is valid until the next call.
func (lk *LucasKanade) Between(first, second plane.Floats) Field {
	lk.guess(first, second)
	lk.filter.Apply(&lk.dx, first, derivative, smoothing)
	lk.filter.Apply(&lk.dy, first, smoothing, derivative)
	lk.windowed(&lk.xx, lk.dx, lk.dx)
	lk.windowed(&lk.xy, lk.dx, lk.dy)
	lk.windowed(&lk.yy, lk.dy, lk.dy)
	lk.refine(first, second)
	return lk.flow
}

// guess starts from the flow between the images at half their size, or from zero at the top of the pyramid.
func (lk *LucasKanade) guess(first, second plane.Floats) {
	w, h := first.W, first.H
	if min(w, h)/2 < minSide {
		for _, p := range []*plane.Floats{&lk.flow.U, &lk.flow.V} {
			p.Resize(w, h)
			clear(p.Pix)
		}
		return
	}
	if lk.coarser == nil {
		lk.coarser = new(LucasKanade)
	}
	lk.shrink.Floats(&lk.first, w/2, h/2, first, first.Bounds())
	lk.shrink.Floats(&lk.second, w/2, h/2, second, second.Bounds())
	coarse := lk.coarser.Between(lk.first, lk.second)
	enlarge := func(dst *plane.Floats, src plane.Floats, factor float32) {
		simd.Affine(src.Pix, factor, src.Pix, 0)
		lk.grow.Floats(dst, w, h, src, src.Bounds())
	}
	enlarge(&lk.flow.U, coarse.U, float32(w)/float32(w/2))
	enlarge(&lk.flow.V, coarse.V, float32(h)/float32(h/2))
}

// windowed sets dst to the weighted mean of a·b round each pixel.
func (lk *LucasKanade) windowed(dst *plane.Floats, a, b plane.Floats) {
	dst.Resize(a.W, a.H)
	simd.Mul(dst.Pix, a.Pix, b.Pix)
	lk.filter.Apply(dst, *dst, window, window)
}

// refine replaces each pixel's flow (u, v) by the one that minimises, over its window,
//
//	Σ (dx·u + dy·v − r)² + ridge·(u² + v²),   r = first − warped second + dx·u₀ + dy·v₀.
//
// Each neighbour is linearised at its own current flow (u₀, v₀), so one warp serves
// every window, and solving for the whole flow, not a correction, does not amplify the guess's errors.
func (lk *LucasKanade) refine(first, second plane.Floats) {
	u, v, r := &lk.flow.U, &lk.flow.V, &lk.residual
	r.Resize(first.W, first.H)
	for y := range first.H {
		simd.Warp(r.Row(y), second.Pix, second.W, second.H, y, u.Row(y), v.Row(y))
	}
	simd.Affine(r.Pix, -1, r.Pix, 0)
	simd.Axpy(r.Pix, 1, first.Pix)
	simd.MulAdd(r.Pix, lk.dx.Pix, u.Pix)
	simd.MulAdd(r.Pix, lk.dy.Pix, v.Pix)
	lk.windowed(u, lk.dx, *r)
	lk.windowed(v, lk.dy, *r)
	simd.Solve2(u.Pix, v.Pix, lk.xx.Pix, lk.xy.Pix, lk.yy.Pix, ridge)
}
