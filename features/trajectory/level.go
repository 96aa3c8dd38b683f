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

	picture plane.Floats
	slope   field // of the picture that tracks are in, which during a step is the earlier one
	// flow is at any resolution, and own is the flow without the camera's, at the picture's over flowShrink.
	// Both are in the frame's pixels.
	flow, own field
	// cells holds, for each of the last few steps, the histograms of a cell at every block.
	cells      []float32
	cols, rows int // of cells in one step

	tracks                  []*track
	smoothed                field     // the slope along one row of the grid
	corners                 []float32 // the strength of each point of the grid
	taken                   []bool    // whether a track is near it
	pictureSizer, flowSizer plane.Resampler
}

// newLevels returns the scales of a frame of w×h pixels, with room for the cells of the longest track.
func newLevels(w, h int) []*level {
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
		l.cells = make([]float32, mostSteps*l.rows*l.cols*cellWidth)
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
}

// shrink takes the level's picture from a finer level.
func (l *level) shrink(finer *level) {
	l.pictureSizer.Floats(&l.picture, l.picture.W, l.picture.H, finer.picture, finer.picture.Bounds())
}

// compensate sets own from the flow and the camera's motion.
func (l *level) compensate(camera homography) {
	l.own.resample(&l.flowSizer, l.picture.W/flowShrink, l.picture.H/flowShrink, l.flow)
	if camera == identity {
		return
	}
	pitch := point{flowShrink / l.zoom.x, flowShrink / l.zoom.y}
	for y := range l.own[0].H {
		u, v := l.own[0].Row(y), l.own[1].Row(y)
		for x := range u {
			shift := camera.shift(point{(float32(x) + 0.5) * pitch.x, (float32(y) + 0.5) * pitch.y})
			u[x] -= shift.x
			v[x] -= shift.y
		}
	}
}

// patch returns where in cells the patch round a point of the frame starts. At the frame's edge it moves inwards.
func (l *level) patch(p point, slot int) int {
	col := min(max(int(p.x*l.zoom.x/blockSide+0.5)-cellBlocks, 0), l.cols-1-cellBlocks)
	row := min(max(int(p.y*l.zoom.y/blockSide+0.5)-cellBlocks, 0), l.rows-1-cellBlocks)
	return ((slot*l.rows+row)*l.cols + col) * cellWidth
}
