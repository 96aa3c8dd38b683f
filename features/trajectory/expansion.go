package trajectory

import (
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

const (
	// flowRounds is how often the second picture is warped at each level.
	flowRounds = 2
	// Flow is solved from level halfLevel, at half size, and at finer levels whose short side is at most smallSide.
	halfLevel, smallSide = 2, 128
	// flowRidge pulls the flow to zero where the picture's curvature is no more than noise.
	flowRidge = 1
	// medianReach is how far along each diagonal the median looks: the corners of the papers' 5×5 square.
	medianReach = 2
)

var (
	// expansion is the weighting under which a neighbourhood is taken to be a quadratic surface.
	expansion = plane.Gaussian(1.5)
	// window is the neighbourhood that is taken to move as one.
	window = plane.Gaussian(1.7)
)

// estimate is the flow at one level, and what is kept to find the next.
type estimate struct {
	flow          field // in the level's pixels
	inFrame       field // the same in the frame's
	before, after field // the slopes of the two smoothed pictures
	enlarger      plane.Resampler
}

// expansionFlow finds flow at each level by polynomial expansion (Farnebäck, SCIA 2003), as the papers do. With g the
// slope of the smoothed picture and H its curvature, a quadratic surface that moves by d obeys
//
//	H·d = g₁(x) − g₂(x + d₀) + H·d₀
//
// for any guess d₀, and d is the least-squares solution over a window. Being local, it gives a thin, fast limb
// a patch of flow to be tracked in, where a globally smooth flow hands the limb to its background.
type expansionFlow struct {
	estimates [mostLevels]estimate

	filter     plane.Filter
	sum, right field
	curvature  [2]field
	xx, xy, yy plane.Floats
	spare      plane.Floats
}

func (s *expansionFlow) next(_ plane.Bytes, pictures []picture, levels []level, first bool) {
	var coarser *estimate
	for i := len(levels) - 1; i >= 0; i-- {
		l := &levels[i]
		if i < halfLevel && min(l.w, l.h) > smallSide {
			l.flow = levels[i+1].flow
			continue
		}
		e := &s.estimates[i]
		e.before, e.after = e.after, e.before
		s.filter.Apply(&s.spare, pictures[i].grey, expansion, expansion)
		e.after.differentiate(s.spare)
		if !first {
			s.solve(e, coarser)
			e.inFrame.stretch(e.flow, point{1 / l.zoom.x, 1 / l.zoom.y})
			l.flow, coarser = e.inFrame, e
		}
	}
}

// solve finds the flow between a level's last two pictures. It starts from a coarser level's, or from rest if that is nil.
func (s *expansionFlow) solve(e, coarser *estimate) {
	w, h := e.after[0].W, e.after[0].H
	e.flow.resize(w, h)
	if coarser == nil {
		clear(e.flow[0].Pix)
		clear(e.flow[1].Pix)
	} else {
		from := coarser.flow[0]
		e.flow.resample(&e.enlarger, w, h, coarser.flow)
		e.flow.stretch(e.flow, point{float32(w) / float32(from.W), float32(h) / float32(from.H)})
	}
	s.sum.resize(w, h)
	s.right.resize(w, h)
	s.spare.Resize(w, h)
	for range flowRounds {
		s.refine(e)
	}
	for _, component := range e.flow {
		s.median(component, medianReach*(w+1))
		s.median(component, medianReach*(w-1))
	}
}

func (s *expansionFlow) refine(e *estimate) {
	u, v := &e.flow[0], &e.flow[1]
	for c, sum := range s.sum {
		for y := range sum.H {
			simd.Warp(sum.Row(y), e.after[c].Pix, sum.W, sum.H, y, u.Row(y), v.Row(y))
		}
		simd.Axpy(sum.Pix, 1, e.before[c].Pix)
		s.curvature[c].differentiate(sum)
	}
	hxx, hxy, hyy := s.curvature[0][0].Pix, s.curvature[0][1].Pix, s.curvature[1][1].Pix
	simd.Axpy(hxy, 1, s.curvature[1][0].Pix)
	simd.Affine(hxy, 0.5, hxy, 0)
	// The curvature is of a sum of two pictures, across two pixels, so the slopes' difference is taken four times.
	const gain = 4
	for c, row := range [2][2][]float32{{hxx, hxy}, {hxy, hyy}} {
		right := s.right[c].Pix
		simd.Affine(right, 2*gain, e.before[c].Pix, 0)
		simd.Axpy(right, -gain, s.sum[c].Pix)
		simd.MulAdd(right, row[0], u.Pix)
		simd.MulAdd(right, row[1], v.Pix)
	}
	s.windowed(&s.xx, hxx, hxx, hxy, hxy)
	s.windowed(&s.xy, hxx, hxy, hxy, hyy)
	s.windowed(&s.yy, hxy, hxy, hyy, hyy)
	s.windowed(u, hxx, s.right[0].Pix, hxy, s.right[1].Pix)
	s.windowed(v, hxy, s.right[0].Pix, hyy, s.right[1].Pix)
	simd.Solve2(u.Pix, v.Pix, s.xx.Pix, s.xy.Pix, s.yy.Pix, flowRidge)
}

// windowed sets dst to the weighted mean of a·b + c·d round each pixel.
func (s *expansionFlow) windowed(dst *plane.Floats, a, b, c, d []float32) {
	simd.Mul(s.spare.Pix, a, b)
	simd.MulAdd(s.spare.Pix, c, d)
	s.filter.Apply(dst, s.spare, window, window)
}

// median replaces each value by the median of itself and those stride before and after it.
func (s *expansionFlow) median(p plane.Floats, stride int) {
	medians := s.spare.Pix[:(len(p.Pix)-2*stride)/simd.Run*simd.Run]
	simd.Median3(medians, p.Pix, stride)
	copy(p.Pix[stride:], medians)
}
