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

	flow, spare  [2]grid // u and v
	warped, best grid
	cells        []simd.Cell // from the row above the image
	line         []float32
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
	for _, scratch := range []*grid{&s.spare[0], &s.spare[1], &s.warped, &s.best} {
		scratch.resize(g.w, g.h)
	}
	s.first, s.second = first, sized(s.second, g.h*g.stride)
	simd.Quads(s.second, second.detail.from(0, 0), g.stride)
	s.borrow()
	s.cells = sized(s.cells, (g.h+1)*g.stride/simd.Run)
	simd.Couple(s.cells, g.from(0, -1), g.stride, coupling*edgeShare, coupling*(1-edgeShare), edgeStep)
	u, v := &s.flow[0], &s.flow[1]
	for range e.warps {
		for y := range g.h {
			s.warp(y, u.row(y), v.row(y))
		}
		simd.Linearise(s.cells[g.stride/simd.Run:], first.detail.from(0, -1), s.warped.from(0, -1), g.stride, u.body(), v.body())
		s.relax(e.trust)
		s.median(u)
		s.median(v)
	}
}

// warp reads row y of the second image through a row of flow.
func (s *solver) warp(y int, u, v []float32) {
	g := &s.warped
	simd.WarpQuads(g.row(y), s.second, g.w, g.h, g.stride, y, u, v)
}

// lenders are where a pixel looks for flow. Its own comes first, and so wins a tie.
var lenders = [][2]int{{0, 0}, {borrowDistance, 0}, {-borrowDistance, 0}, {0, borrowDistance}, {0, -borrowDistance}}

// borrow gives each pixel the flow, its own or a neighbour's, that best matches the 3×3 pixels round it.
// That restores the boundaries that coarser levels blurred, which small steps cannot do.
func (s *solver) borrow() {
	s.flow, s.spare = s.spare, s.flow
	cost, detail := &s.warped, &s.first.detail
	best := s.best.body()
	simd.Affine(best, 0, best, math.MaxFloat32) // a fill: best is always finite
	for _, at := range lenders {
		u, v := s.spare[0].from(at[0], at[1]), s.spare[1].from(at[0], at[1])
		for y := range cost.h {
			s.warp(y, u[y*cost.stride:], v[y*cost.stride:])
		}
		// The windows reach into the fence, where every lender pays the same.
		all := cost.from(-simd.Run, -1)[:(cost.h+2)*cost.stride+simd.Run]
		simd.Mismatch(all, all, detail.from(-simd.Run, -1), worstMismatch)
		simd.Adopt(best, s.flow[0].body(), s.flow[1].body(), cost.from(-1, -1), cost.stride, u, v)
	}
}

// relax runs the solver's steps down the image together, each one row behind the one before.
// The result is that of whole sweeps, but a row is fetched from memory once.
func (s *solver) relax(trust float32) {
	u, v := &s.flow[0], &s.flow[1]
	perRow, rows := u.stride/simd.Run, max(1, bandPixels/u.stride)
	for front := 0; front < u.h+stepsPerWarp; front += rows {
		for step := range stepsPerWarp {
			if from, to := max(front-step, 0), min(front-step+rows, u.h); from < to {
				simd.Relax(s.cells[from*perRow:(to+1)*perRow], u.from(0, from), v.from(0, from), u.stride, trust*coupling, slopeRidge)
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
