package trajectory

import (
	"math"

	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

const (
	mostLevels = 8
	// patchSide is the side, in a level's pixels, of the 2×2 cells round a point.
	patchSide = 32
	cellSide  = patchSide / 2
	// blockSide is the grid that patches snap to. Histograms are made once a block, not once a pixel.
	blockSide  = 4
	cellBlocks = cellSide / blockSide
	// flowShrink is how much coarser a level's flow is than its picture. Flow has no finer detail to lose.
	flowShrink = 2
	// stillFlow is the length, in a level's pixels, up to which flow counts in HOF's ninth bin.
	stillFlow = 0.4
)

// A cell's histograms lie side by side, at these offsets.
const (
	hogBins   = 0
	mbhXBins  = hogBins + simd.Octants
	mbhYBins  = mbhXBins + simd.Octants
	hofBins   = mbhYBins + simd.Octants
	stillBin  = hofBins + simd.Octants
	cellWidth = stillBin + 1
)

// level is one spatial scale.
type level struct {
	scale float32 // the nominal size of its pixels, in the frame's
	zoom  point   // its pixels to one of the frame's

	picture, dx, dy plane.Floats
	u, v            plane.Floats // flow without the camera's, in the frame's pixels
	// cells holds, for each of the last few steps, the histograms of a cell at every block.
	cells      []float32
	cols, rows int // of cells in one step

	tracks                  []*track
	corners                 []float32 // the strength of each point of the grid
	taken                   []bool    // whether a track is near it
	pictureSizer, flowSizer plane.Resampler
}

// newLevels returns the scales of a frame of w×h pixels, with room for the cells of so many steps.
func newLevels(w, h, steps int) []*level {
	var levels []*level
	for i := range mostLevels {
		scale := math.Pow(math.Sqrt2, float64(i))
		// A frame too small for a patch is stretched.
		across, down := math.Round(float64(w)/scale/blockSide), math.Round(float64(h)/scale/blockSide)
		if i > 0 && float64(min(w, h))/scale < patchSide {
			break
		}
		l := &level{scale: float32(scale)}
		l.picture = plane.New[float32](max(int(across)*blockSide, patchSide), max(int(down)*blockSide, patchSide))
		l.zoom = point{float32(l.picture.W) / float32(w), float32(l.picture.H) / float32(h)}
		l.cols, l.rows = l.picture.W/blockSide-cellBlocks+1, l.picture.H/blockSide-cellBlocks+1
		l.cells = make([]float32, steps*l.rows*l.cols*cellWidth)
		levels = append(levels, l)
	}
	return levels
}

// see takes the level's picture from a frame.
func (l *level) see(image plane.Bytes) {
	if image.W == l.picture.W && image.H == l.picture.H {
		simd.Widen(l.picture.Pix, image.Pix)
	} else {
		l.pictureSizer.Bytes(&l.picture, l.picture.W, l.picture.H, image, image.Bounds())
	}
	differentiate(&l.dx, &l.dy, l.picture)
}

// shrink takes the level's picture from a finer level.
func (l *level) shrink(finer *level) {
	l.pictureSizer.Floats(&l.picture, l.picture.W, l.picture.H, finer.picture, finer.picture.Bounds())
	differentiate(&l.dx, &l.dy, l.picture)
}

// takeFlow takes the level's flow from a finer one.
func (l *level) takeFlow(u, v plane.Floats) {
	w, h := l.picture.W/flowShrink, l.picture.H/flowShrink
	l.flowSizer.Floats(&l.u, w, h, u, u.Bounds())
	l.flowSizer.Floats(&l.v, w, h, v, v.Bounds())
}

// subtract takes the camera's motion out of the flow.
func (l *level) subtract(camera homography) {
	pitch := point{flowShrink / l.zoom.x, flowShrink / l.zoom.y}
	for y := range l.u.H {
		u, v := l.u.Row(y), l.v.Row(y)
		for x := range u {
			shift := camera.shift(point{(float32(x) + 0.5) * pitch.x, (float32(y) + 0.5) * pitch.y})
			u[x] -= shift.x
			v[x] -= shift.y
		}
	}
}

// flowAt interpolates the flow at a point of the frame.
func (l *level) flowAt(p point) point {
	x, fx := between(p.x*l.zoom.x/flowShrink-0.5, l.u.W)
	y, fy := between(p.y*l.zoom.y/flowShrink-0.5, l.u.H)
	at := func(i int) point { return point{l.u.Pix[i], l.v.Pix[i]} }
	i := y*l.u.W + x
	return blend(blend(at(i), at(i+1), fx), blend(at(i+l.u.W), at(i+l.u.W+1), fx), fy)
}

// between returns the first of the two samples, among n, that are nearest to a position, and how far on it lies.
func between(position float32, n int) (int, float32) {
	i := min(max(int(position), 0), n-2)
	return i, position - float32(i)
}

func blend(a, b point, fraction float32) point { return a.plus(b.minus(a).times(fraction)) }

// patch returns where in cells the patch round a point of the frame starts. At the frame's edge it moves inwards.
func (l *level) patch(p point, slot int) int {
	col := min(max(int(p.x*l.zoom.x/blockSide+0.5)-cellBlocks, 0), l.cols-1-cellBlocks)
	row := min(max(int(p.y*l.zoom.y/blockSide+0.5)-cellBlocks, 0), l.rows-1-cellBlocks)
	return ((slot*l.rows+row)*l.cols + col) * cellWidth
}

var difference = []float32{-1, 0, 1}

// differentiate sets dx and dy to the differences between each pixel's neighbours, and to 0 where it lacks one.
func differentiate(dx, dy *plane.Floats, src plane.Floats) {
	w, n := src.W, len(src.Pix)
	dx.Resize(w, src.H)
	dy.Resize(w, src.H)
	simd.Filter(dx.Pix[1:n-1], src.Pix, 1, difference)
	simd.Filter(dy.Pix[w:n-w], src.Pix, w, difference)
	for i := 0; i < n; i += w {
		dx.Pix[i], dx.Pix[i+w-1] = 0, 0
	}
	clear(dy.Pix[:w])
	clear(dy.Pix[n-w:])
}
