package trajectory

import (
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

const (
	// flowBlock is a block's side in samples of flow, and flowArea the pixels that one sample stands for.
	flowBlock = blockSide / flowShrink
	flowArea  = flowShrink * flowShrink
)

var cellSum = []float32{1, 1, 1, 1}[:cellBlocks]

// binner makes histograms. It is working memory that all levels share.
type binner struct {
	slopes [2]field     // of the flow's x and y
	moving field        // one strip of flow
	blocks plane.Floats // one strip of blocks
	strips plane.Floats // the last few strips, summed across a cell's width
}

// fill sets one slot of a level's cells from its picture and flow. The flow is multiplied by pace.
func (b *binner) fill(l *level, slot int, pace float32) {
	for c, component := range l.own {
		b.slopes[c].differentiate(component)
	}
	width := l.cols * cellWidth
	b.blocks.Resize(cellWidth, l.picture.W/blockSide)
	b.strips.Resize(width, cellBlocks)
	for strip := range l.picture.H / blockSide {
		b.strip(l, strip, pace/l.scale)
		simd.Filter(b.strips.Row(strip%cellBlocks), b.blocks.Pix, cellWidth, cellSum)
		if row := strip - cellBlocks + 1; row >= 0 {
			simd.Filter(l.cells[(slot*l.rows+row)*width:][:width], b.strips.Pix, width, cellSum)
		}
	}
}

// strip makes the histograms of one row of blocks. Flow times unit is in the level's pixels.
func (b *binner) strip(l *level, strip int, unit float32) {
	bin := func(offset int, f field, strip, side int, gain float32) {
		from := strip * side * f[0].W
		simd.Directions(b.blocks.Pix[offset:], cellWidth, f[0].Pix[from:], f[1].Pix[from:], f[0].W, side, gain)
	}
	bin(hogBins, l.slope, strip, blockSide, 1)
	bin(mbhXBins, b.slopes[0], strip, flowBlock, unit*flowArea/flowShrink)
	bin(mbhYBins, b.slopes[1], strip, flowBlock, unit*flowArea/flowShrink)
	b.countStill(l, strip, stillFlow/unit)
	bin(hofBins, b.moving, 0, flowBlock, unit*flowArea)
}

// countStill counts a strip's flow of up to the given length in the ninth bins, and copies the rest to moving.
func (b *binner) countStill(l *level, strip int, length float32) {
	for block := range b.blocks.H {
		b.blocks.Pix[block*cellWidth+stillBin] = 0
	}
	for i := range b.moving {
		b.moving[i].Resize(l.own[0].W, flowBlock)
		clear(b.moving[i].Pix)
	}
	for y := range flowBlock {
		us, vs := l.own[0].Row(strip*flowBlock+y), l.own[1].Row(strip*flowBlock+y)
		movingU, movingV := b.moving[0].Row(y), b.moving[1].Row(y)
		for x, u := range us {
			if v := vs[x]; u*u+v*v > length*length {
				movingU[x], movingV[x] = u, v
			} else {
				b.blocks.Pix[x/flowBlock*cellWidth+stillBin] += flowArea
			}
		}
	}
}
