package flow

import (
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

const (
	// topSide is the least short side of a level that is made by halving. The top level
	// finds about a pixel of motion, so this sets the reach: an eighth of the short side or so.
	topSide = 6
	// softContrast, in grey levels, is the contrast that fills half the range of a level's detail.
	// Stronger contrast is squeezed, so that faint texture has a say beside hard edges.
	softContrast = 16
)

var (
	halving   = []float32{1.0 / 8, 3.0 / 8, 3.0 / 8, 1.0 / 8} // as simd.Halve does along a row
	localMean = []float32{0.2, 0.2, 0.2, 0.2, 0.2}
	// doubling interpolates an even and an odd row from a coarser level, and doubles the flow's length.
	doubling = [2][]float32{{0.5, 1.5}, {1.5, 0.5}}
)

// A level is an image at one scale. Both grids are fenced.
type level struct {
	grey grid
	// detail is grey less its local mean, as whole numbers in 0 to 255. It is what is matched,
	// since a change of lighting hardly alters it.
	detail grid
}

// A pyramid is an image at full size, half size, and so on. Odd sides round up.
type pyramid struct {
	levels []level
	// Two rows of working memory.
	line, mean []float32
}

// build leaves the levels finer than finest without detail.
func (p *pyramid) build(image plane.Bytes, finest int) {
	count := finest + 1
	for min(image.W, image.H)>>count >= topSide {
		count++
	}
	p.levels = sized(p.levels, count)
	full := &p.levels[0].grey
	full.resize(image.W, image.H)
	for y := range image.H {
		simd.Widen(full.row(y)[:image.W], image.Row(y))
	}
	p.line, p.mean = sized(p.line, full.stride+2*simd.Run), sized(p.mean, full.stride)
	for i := range p.levels {
		l := &p.levels[i]
		l.grey.extend()
		if i+1 < count {
			p.halve(&p.levels[i+1].grey, &l.grey)
		}
		if i >= finest {
			p.findDetail(l)
		}
	}
}

func (p *pyramid) halve(dst, src *grid) {
	dst.resize((src.w+1)/2, (src.h+1)/2)
	for y := range dst.h {
		simd.Filter(p.line[:src.stride], src.from(-1, 2*y-1), src.stride, halving)
		simd.Halve(dst.row(y), p.line)
	}
}

func (p *pyramid) findDetail(l *level) {
	grey, radius := &l.grey, len(localMean)/2
	l.detail.resize(grey.w, grey.h)
	for y := range grey.h {
		row := grey.row(y)
		simd.Filter(p.line[:grey.stride], grey.from(-radius, y-radius), grey.stride, localMean)
		simd.Filter(p.mean[:len(row)], p.line, 1, localMean)
		simd.Contrast(l.detail.row(y), row, p.mean, softContrast)
	}
	l.detail.fence()
	grey.fence()
}
