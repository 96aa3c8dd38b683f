package trajectory

import (
	"slices"
	"sync"

	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

// level is what one tempo keeps of one spatial scale.
type level struct {
	geometry
	// flow is at any resolution, and own is the flow without the camera's, at the picture's over flowShrink.
	// Both are in the frame's pixels.
	flow, own field
	columns   []float32 // where those of own lie in the frame
	sizer     plane.Resampler
	gradients plane.Floats // of the picture that the next step starts from
	// cells, which are packed, and their ninth bins are kept for each of the last few steps, in slots of slotCells.
	cells, stills []float32
	slotCells     int

	tracks []track
	trails [mostSteps]trail // by slot
	taken  []bool           // whether a track is in each square of the grid
}

// A stack is one tempo's levels. Their cells lie together slot by slot, so that memory is not touched for slots that are not used.
type stack struct {
	levels        [mostLevels]level
	cells, stills []float32
}

// spareStacks keeps those of finished clips, whose cells take longer to allocate than a short clip takes to fill them.
var spareStacks = sync.Pool{New: func() any { return new(stack) }}

// reset returns an empty level for each picture, with room for the cells of the longest track.
func (s *stack) reset(pictures []picture) []level {
	count := 0
	for _, p := range pictures {
		count += p.rows * p.cols
	}
	if len(s.stills) < mostSteps*count {
		s.cells, s.stills = make([]float32, mostSteps*count*simd.PackedCell), make([]float32, mostSteps*count)
	}
	first := 0
	for i, p := range pictures {
		l := &s.levels[i]
		l.reset(p.geometry)
		l.cells, l.stills, l.slotCells = s.cells[first*simd.PackedCell:], s.stills[first:], count
		first += p.rows * p.cols
	}
	return s.levels[:len(pictures)]
}

func (l *level) reset(g geometry) {
	l.geometry, l.tracks = g, l.tracks[:0]
	l.gradients.Resize(g.w/blockSide*simd.Octants, g.h/blockSide)
	l.columns = l.columns[:0]
	for x := range g.w / flowShrink {
		l.columns = append(l.columns, (float32(x)+0.5)*(flowShrink/g.zoom.x))
	}
}

// compensate sets own from the flow and the camera's motion.
func (l *level) compensate(camera *homography) {
	l.own.resample(&l.sizer, l.w/flowShrink, l.h/flowShrink, l.flow)
	if *camera == identity {
		return
	}
	for y := range l.own[0].H {
		simd.Unproject(l.own[0].Row(y), l.own[1].Row(y), l.columns, (float32(y)+0.5)*(flowShrink/l.zoom.y), camera[:])
	}
}

// seed starts a track at every corner that has none in its square of the grid.
func (l *level) seed(corners []corner) {
	cols, rows := l.w/gridStep, l.h/gridStep
	l.taken = slices.Grow(l.taken[:0], cols*rows)[:cols*rows]
	clear(l.taken)
	for _, t := range l.tracks {
		if col, row := int(t.head.x*l.zoom.x/gridStep), int(t.head.y*l.zoom.y/gridStep); col < cols && row < rows {
			l.taken[row*cols+col] = true
		}
	}
	for _, c := range corners {
		if !l.taken[c.square] {
			l.tracks = append(l.tracks, track{head: c.place})
		}
	}
}

// patch returns the number of the cell at which the patch round a point of the frame starts. At the frame's edge it moves inwards.
func (l *level) patch(p point, slot int) int {
	col := min(max(int(p.x*l.zoom.x/blockSide+0.5)-cellBlocks, 0), l.cols-1-cellBlocks)
	row := min(max(int(p.y*l.zoom.y/blockSide+0.5)-cellBlocks, 0), l.rows-1-cellBlocks)
	return slot*l.slotCells + row*l.cols + col
}
