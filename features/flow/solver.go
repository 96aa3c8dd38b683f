package flow

import (
	"math"

	"example.com/kinema/internal/simd"
)

const (
	// borrowDistance, in a level's pixels, is about how far a coarser level smears a motion boundary.
	borrowDistance = 4
	// worstMismatch caps what one pixel adds to the cost of a match, so that one that is hidden or has left the image cannot decide it.
	worstMismatch = 40
	// coupling is θ of Zach et al., at their value: how far, in pixels, one link can move the flow in one step.
	coupling = 0.3
	// Motion boundaries tend to lie on edges, so a link weakens towards edgeShare of its strength
	// as the step in grey across it passes edgeStep.
	edgeShare, edgeStep = 0.2, 16
	// slopeRidge damps the step where the detail's slope is no more than noise, about 4 a pixel.
	slopeRidge = 4 * 4
	// stepsPerWarp is about where a new warp starts to gain more than further steps do.
	stepsPerWarp = 10
	// bandPixels is how much one call of a step covers: enough to hide the call, and little enough to stay in the nearest cache.
	bandPixels = 768
	// borrowPixels is how much every lender is tried on before the next band, while it is in the cache.
	borrowPixels = 4096
)

// effort is how one level is solved.
type effort struct {
	warps int
	// trust is λ, the weight of a mismatch in detail against a pixel's difference in flow between neighbours.
	trust float32
}

var (
	shrunkEffort = effort{warps: 4, trust: 0.1}
	// The full size costs three times all the other levels together, and no averaging has lessened its noise.
	fullEffort = effort{warps: 2, trust: 0.05}
)

// A solver improves the flow at one level after another, in the same memory. At each it minimises
//
//	Σ λ·|second(x + flow) − first(x)|  +  Σ strength·(|Δu| + |Δv|)
//
// over the pixels of the detail and the links between neighbours, by the alternation of Zach, Pock
// and Bischof, "A duality based approach for realtime TV-L1 optical flow", 2007.
type solver struct {
	first  *level
	second []simd.Quad // its detail

	flow, spare [2]grid // u and v
	warped      grid
	costs       [len(lenders)][]float32 // of the band that is borrowing
	best        []float32
	cells       []simd.Cell // from the row above the image
	line        []float32
}

// start sets the flow to zero at the size of l.
func (s *solver) start(l *level) {
	for c := range s.flow {
		s.flow[c].resize(l.grey.w, l.grey.h)
		clear(s.flow[c].pix)
	}
}

// descend carries the flow to the next finer level.
func (s *solver) descend(l *level) {
	s.flow, s.spare = s.spare, s.flow
	for c := range s.flow {
		fine := &s.flow[c]
		fine.resize(l.grey.w, l.grey.h)
		s.enlarge(fine.from(0, 0), fine.w, fine.h, fine.stride, &s.spare[c])
		fine.extend()
	}
}

// enlarge writes one component of the flow at twice the scale, as w×h pixels in rows that lie stride apart.
func (s *solver) enlarge(dst []float32, w, h, stride int, coarse *grid) {
	s.line = sized(s.line, coarse.stride+simd.Run)
	for y := range h {
		simd.Filter(s.line[:coarse.stride], coarse.from(-1, (y+1)/2-1), coarse.stride, doubling[y%2])
		simd.Double(dst[y*stride:][:w], s.line)
	}
}

// improve works on the flow between two levels of its size.
func (s *solver) improve(first, second *level, e effort) {
	g := &first.grey
	for _, scratch := range []*grid{&s.spare[0], &s.spare[1], &s.warped} {
		scratch.resize(g.w, g.h)
	}
	s.first, s.second = first, sized(s.second, g.h*g.stride)
	simd.Quads(s.second, second.detail.from(0, 0), g.stride)
	s.borrow()
	s.cells = sized(s.cells, (g.h+1)*g.stride/simd.Run)
	u, v := &s.flow[0], &s.flow[1]
	for warp := range e.warps {
		s.relax(e.trust, warp == 0)
		s.median(u)
		s.median(v)
	}
}

// warp reads row y of the second image through a row of flow.
func (s *solver) warp(dst []float32, y int, u, v []float32) {
	g := &s.first.grey
	simd.WarpQuads(dst[:wholeRuns(g.w)], s.second, g.w, g.h, g.stride, y, u, v)
}

// lenders are where a pixel looks for flow. Its own comes first, and so wins a tie.
var lenders = [...][2]int{{0, 0}, {borrowDistance, 0}, {-borrowDistance, 0}, {0, borrowDistance}, {0, -borrowDistance}}

// borrow gives each pixel the flow, its own or a neighbour's, that best matches the 3×3 pixels round it.
// That restores the boundaries that coarser levels blurred, which small steps cannot do.
func (s *solver) borrow() {
	s.flow, s.spare = s.spare, s.flow
	g := &s.first.detail
	stride, band := g.stride, max(1, borrowPixels/g.stride)
	s.best = sized(s.best, band*stride)
	for i := range s.costs {
		// A run, the two rows before the band, the band, and another run. The windows reach
		// into the fence, where every lender pays the same.
		s.costs[i] = sized(s.costs[i], (band+2)*stride+2*simd.Run)
		fill(s.costs[i], worstMismatch)
	}
	// A row is chosen once the costs of the row below it are known.
	for top := 0; top <= g.h; top += band {
		rows := min(band, g.h+1-top)
		best := s.best[:rows*stride]
		fill(best, math.MaxFloat32)
		for i, at := range lenders {
			costs, u, v := s.costs[i], s.spare[0].from(at[0], at[1]+top-1), s.spare[1].from(at[0], at[1]+top-1)
			fresh := costs[simd.Run+2*stride:][:rows*stride]
			for row := range min(rows, g.h-top) {
				s.warp(fresh[row*stride:], top+row, u[(row+1)*stride:], v[(row+1)*stride:])
			}
			simd.Mismatch(fresh, fresh, g.from(0, top), worstMismatch)
			simd.Adopt(best, s.flow[0].from(0, top-1), s.flow[1].from(0, top-1), costs[simd.Run-1:], stride, u, v)
			copy(costs[simd.Run:][:2*stride], costs[simd.Run+rows*stride:])
		}
	}
}

// fill sets values, which are finite.
func fill(values []float32, to float32) { simd.Affine(values, 0, values, to) }

// linearise warps the rows that a band needs, which are one more, and linearises its mismatch.
func (s *solver) linearise(top, end int) {
	u, v, first := &s.flow[0], &s.flow[1], &s.first.detail
	for y := top + min(top, 1); y <= min(end, u.h-1); y++ {
		s.warp(s.warped.row(y), y, u.row(y), v.row(y))
	}
	simd.Linearise(s.rows(top, end), first.from(0, top-1), s.warped.from(0, top-1), u.stride, u.from(0, top), v.from(0, top))
}

// rows returns the cells of the rows from top up to end. Row -1 has cells too.
func (s *solver) rows(top, end int) []simd.Cell {
	perRow := s.flow[0].stride / simd.Run
	return s.cells[(top+1)*perRow : (end+1)*perRow]
}

// relax linearises the mismatch and runs the solver's steps down the image together, each one row behind the one
// before. The result is that of whole sweeps, but a row is fetched from memory once. The first time, it makes the links too.
func (s *solver) relax(trust float32, first bool) {
	u, v := &s.flow[0], &s.flow[1]
	rows := max(1, bandPixels/u.stride)
	for front := 0; front < u.h+stepsPerWarp; front += rows {
		if end := min(front+rows, u.h); front < end {
			if top := front - 1 + min(front, 1); first {
				simd.Couple(s.rows(top, end), s.first.grey.from(0, top), u.stride, coupling*edgeShare, coupling*(1-edgeShare), edgeStep)
			}
			s.linearise(front, end)
		}
		for step := range stepsPerWarp {
			if from, to := max(front-step, 0), min(front-step+rows, u.h); from < to {
				simd.Relax(s.rows(from-1, to), u.from(0, from), v.from(0, from), u.stride, trust*coupling, slopeRidge)
			}
		}
	}
}

// median removes outliers from one component of the flow, along the rows and then down the columns.
func (s *solver) median(g *grid) {
	across := &s.spare[0]
	g.extend()
	simd.Median3(across.from(0, -1)[:(g.h+2)*g.stride], g.from(-1, -1), 1)
	simd.Median3(g.body(), across.from(0, -1), g.stride)
	g.extend()
}
