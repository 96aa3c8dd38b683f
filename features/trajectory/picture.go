package trajectory

import (
	"math"

	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

const (
	mostLevels = 8
	// cameraMatches is about how many points the camera's motion is estimated from.
	cameraMatches = 350
)

// geometry is the shape of one spatial scale.
type geometry struct {
	w, h       int
	scale      float32 // the nominal size of its pixels, in the frame's
	zoom       point   // its pixels to one of the frame's
	cols, rows int     // of cells: there is one at every block that leaves room for it
}

// picture is a frame at one scale, and what is measured in it without flow.
type picture struct {
	geometry
	grey      plane.Floats
	gradients plane.Floats // the HOG of each block
	corners   []corner
	sizer     plane.Resampler
}

// pyramid is the latest frame at every scale. It is measured once, however many tempos take the frame.
type pyramid struct {
	size     point
	pictures []picture
	// landmarks are textured points, spread over the frame, that the camera's motion can be told from.
	landmarks []corner

	slope  field
	finder cornerFinder
}

// see takes a frame, which is not empty.
func (p *pyramid) see(image plane.Bytes) {
	if size := (point{float32(image.W), float32(image.H)}); size != p.size {
		p.size, p.pictures = size, newPictures(image.W, image.H)
	}
	for i := range p.pictures {
		c := &p.pictures[i]
		switch {
		case i > 0:
			finer := p.pictures[i-1].grey
			c.sizer.Floats(&c.grey, c.w, c.h, finer, finer.Bounds())
		case image.W == c.w && image.H == c.h:
			simd.Widen(c.grey.Pix, image.Pix)
		default:
			c.sizer.Bytes(&c.grey, c.w, c.h, image, image.Bounds())
		}
		p.slope.differentiate(c.grey)
		for strip := range c.gradients.H {
			p.slope.bin(c.gradients.Row(strip), simd.Octants, strip, blockSide, 1)
		}
		p.finder.measure(p.slope)
		c.corners = p.finder.strong(c.corners[:0], c.geometry, 1)
		if i == 0 {
			nth := max(int(math.Round(math.Sqrt(float64(len(p.finder.strengths))/cameraMatches))), 1)
			p.landmarks = p.finder.strong(p.landmarks[:0], c.geometry, nth)
		}
	}
}

// newPictures returns the scales of a frame of w×h pixels.
func newPictures(w, h int) (pictures []picture) {
	for i := range mostLevels {
		scale := math.Pow(math.Sqrt2, float64(i))
		if i > 0 && float64(min(w, h))/scale < patchSide {
			break
		}
		// A frame too small for a patch is stretched.
		side := func(n int) int { return max(int(math.Round(float64(n)/scale/blockSide))*blockSide, patchSide) }
		g := geometry{w: side(w), h: side(h), scale: float32(scale)}
		g.zoom = point{float32(g.w) / float32(w), float32(g.h) / float32(h)}
		g.cols, g.rows = g.w/blockSide-cellBlocks+1, g.h/blockSide-cellBlocks+1
		pictures = append(pictures, picture{geometry: g, grey: plane.New[float32](g.w, g.h), gradients: plane.New[float32](g.w/blockSide*simd.Octants, g.h/blockSide)})
	}
	return pictures
}
