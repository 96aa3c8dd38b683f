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

// The histograms of a block or a cell lie side by side, in this order. HOF's ninth bin lies apart.
const (
	hogPlace = iota
	hofPlace
	mbhXPlace
	mbhYPlace
	blockBins = 4 * simd.Octants
)

var cellSum = []float32{1, 1, 1, 1}[:cellBlocks]

// bin makes a histogram of directions, every stride values, for each block in one strip of the field.
func (f *field) bin(blocks []float32, stride, strip, side int, gain float32) {
	from := strip * side * f[0].W
	simd.Directions(blocks, stride, f[0].Pix[from:], f[1].Pix[from:], f[0].W, side, gain)
}

// binner makes histograms. It is working memory that all levels share.
type binner struct {
	slopes [2]field     // of the flow's x and y
	moving field        // one strip of flow
	still  plane.Floats // 1 where that strip has been left out of moving
	// blocks and stillBlocks are one strip's. The strips are the last few, summed across a cell's width.
	blocks, stillBlocks, strips, stillStrips plane.Floats
}

// fill sets one slot of a level's cells from its gradients and flow. The flow is multiplied by pace.
func (b *binner) fill(l *level, slot int, pace float32) {
	for c, component := range l.own {
		b.slopes[c].differentiate(component)
	}
	b.moving.resize(l.own[0].W, flowBlock)
	b.still.Resize(l.own[0].W, flowBlock)
	b.blocks.Resize(blockBins, l.w/blockSide)
	b.stillBlocks.Resize(1, l.w/blockSide)
	b.strips.Resize(l.cols*blockBins, cellBlocks)
	b.stillStrips.Resize(l.cols, cellBlocks)
	for strip := range l.h / blockSide {
		b.strip(l, strip, pace/l.scale)
		simd.Filter(b.strips.Row(strip%cellBlocks), b.blocks.Pix, blockBins, cellSum)
		simd.Filter(b.stillStrips.Row(strip%cellBlocks), b.stillBlocks.Pix, 1, cellSum)
		if row := strip - cellBlocks + 1; row >= 0 {
			first := slot*l.slotCells + row*l.cols
			simd.PackCells(l.cells[first*simd.PackedCell:][:l.cols*simd.PackedCell], b.strips.Pix, b.strips.W, binFloor)
			simd.Filter(l.stills[first:][:l.cols], b.stillStrips.Pix, l.cols, cellSum)
		}
	}
}

// strip makes the histograms of one row of blocks. Flow times unit is in the level's pixels.
func (b *binner) strip(l *level, strip int, unit float32) {
	bin := func(place int, f *field, strip int, gain float32) {
		f.bin(b.blocks.Pix[place*simd.Octants:], blockBins, strip, flowBlock, gain)
	}
	bin(mbhXPlace, &b.slopes[0], strip, unit*flowArea/flowShrink)
	bin(mbhYPlace, &b.slopes[1], strip, unit*flowArea/flowShrink)
	from := strip * len(b.still.Pix)
	simd.SplitShort(b.still.Pix, b.moving[0].Pix, b.moving[1].Pix, l.own[0].Pix[from:], l.own[1].Pix[from:], stillFlow/unit)
	bin(hofPlace, &b.moving, 0, unit*flowArea)
	upper, lower, gradients := b.still.Row(0), b.still.Row(1), l.gradients.Row(strip)
	for i := range b.stillBlocks.Pix {
		x := i * flowBlock
		b.stillBlocks.Pix[i] = flowArea*(upper[x]+upper[x+1]+lower[x]+lower[x+1]) + binFloor/(cellBlocks*cellBlocks)
		hog := [simd.Octants]float32(gradients[i*simd.Octants:]) // a value, which is copied without a call
		*(*[simd.Octants]float32)(b.blocks.Pix[i*blockBins+hogPlace*simd.Octants:]) = hog
	}
}
