package trajectory

import (
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

const (
	// patchSide is the side, in a level's pixels, of the 2×2 cells round a point.
	patchSide = 32
	cellSide  = patchSide / 2
	// blockSide is the grid that patches snap to. Histograms are made once a block, not once a pixel.
	blockSide  = 4
	cellBlocks = cellSide / blockSide
	// flowShrink is how much coarser a level's flow is than its picture. Flow has no finer detail to lose.
	flowShrink = 2
	// flowBlock is a block's side in samples of flow, and flowArea the pixels that one sample stands for.
	flowBlock = blockSide / flowShrink
	flowArea  = flowShrink * flowShrink
	// stillFlow is the length, in a level's pixels, up to which flow counts in HOF's ninth bin.
	stillFlow = 0.4
)

// A cell's histograms of motion lie side by side, at these offsets.
const (
	mbhXBins   = 0
	mbhYBins   = mbhXBins + simd.Octants
	hofBins    = mbhYBins + simd.Octants
	stillBin   = hofBins + simd.Octants
	motionBins = stillBin + 1
)

var cellSum = []float32{1, 1, 1, 1}[:cellBlocks]

// cellSummer adds the histograms of blocks up to those of cells.
type cellSummer struct {
	blocks plane.Floats // one strip of them
	strips plane.Floats // the last few strips, summed across a cell's width
}

// sum fills cells, which have so many bins each. bin makes the histograms of one row of blocks.
func (s *cellSummer) sum(cells []float32, g geometry, bins int, bin func(blocks []float32, strip int)) {
	width := g.cols * bins
	s.blocks.Resize(bins, g.w/blockSide)
	s.strips.Resize(width, cellBlocks)
	for strip := range g.h / blockSide {
		bin(s.blocks.Pix, strip)
		simd.Filter(s.strips.Row(strip%cellBlocks), s.blocks.Pix, bins, cellSum)
		if row := strip - cellBlocks + 1; row >= 0 {
			simd.Filter(cells[row*width:][:width], s.strips.Pix, width, cellSum)
		}
	}
}

// bin makes a histogram of directions, every stride values, for each block in one strip of the field.
func (f *field) bin(blocks []float32, stride, strip, side int, gain float32) {
	from := strip * side * f[0].W
	simd.Directions(blocks, stride, f[0].Pix[from:], f[1].Pix[from:], f[0].W, side, gain)
}

// motionBinner makes histograms of motion. It is working memory that all levels share.
type motionBinner struct {
	slopes [2]field     // of the flow's x and y
	moving field        // one strip of flow
	still  plane.Floats // 1 where that strip has been left out of moving
	summer cellSummer
}

// fill sets cells from a level's flow, which times unit is in the level's pixels.
func (b *motionBinner) fill(cells []float32, g geometry, flow field, unit float32) {
	for c, component := range flow {
		b.slopes[c].differentiate(component)
	}
	w := flow[0].W
	b.moving.resize(w, flowBlock)
	b.still.Resize(w, flowBlock)
	b.summer.sum(cells, g, motionBins, func(blocks []float32, strip int) {
		b.slopes[0].bin(blocks[mbhXBins:], motionBins, strip, flowBlock, unit*flowArea/flowShrink)
		b.slopes[1].bin(blocks[mbhYBins:], motionBins, strip, flowBlock, unit*flowArea/flowShrink)
		from := strip * flowBlock * w
		simd.SplitShort(b.still.Pix, b.moving[0].Pix, b.moving[1].Pix, flow[0].Pix[from:], flow[1].Pix[from:], stillFlow/unit)
		b.moving.bin(blocks[hofBins:], motionBins, 0, flowBlock, unit*flowArea)
		upper, lower := b.still.Row(0), b.still.Row(1)
		for x, at := 1, stillBin; x < w; x, at = x+flowBlock, at+motionBins {
			blocks[at] = flowArea * (upper[x-1] + upper[x] + lower[x-1] + lower[x])
		}
	})
}
