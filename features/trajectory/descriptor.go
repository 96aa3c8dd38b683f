package trajectory

import "example.com/kinema/internal/simd"

const (
	// A descriptor has timeCells patches, one after another along the track, each of patchCells histograms.
	timeCells  = 3
	patchCells = 4
	// binFloor is added to every bin, so that a patch with almost nothing in it comes out flat.
	binFloor = 0.05
)

// histogram is one kind of descriptor.
type histogram struct {
	name         string
	offset, bins int // within a cell
}

func (h histogram) size() int { return timeCells * patchCells * h.bins }

// histograms are in the order of a row.
var histograms = [...]histogram{
	{"hog", hogBins, simd.Octants},
	{"hof", hofBins, simd.Octants + 1},
	{"mbhx", mbhXBins, simd.Octants},
	{"mbhy", mbhYBins, simd.Octants},
}

// tube is where a track's patches start in its level's cells.
type tube struct {
	level  *level
	starts []int
}

// tube locates the patches of a track that has taken the latest step. It is valid until the next call.
func (d *describer) tube(l *level, t *track) tube {
	for i, step := range t.path[:t.steps] {
		d.starts[i] = l.patch(step.from, (d.step-t.steps+i)%mostSteps)
	}
	return tube{l, d.starts[:t.steps]}
}

// read writes a descriptor at the start of dst, in the order time, x, y, bin.
func (t tube) read(dst []float32, h histogram) {
	const across = cellBlocks * cellWidth
	steps, size := len(t.starts), patchCells*h.bins
	for cell := range timeCells {
		// The cells share the steps evenly. A step that straddles two counts in both.
		from, to := cell*steps/timeCells, ((cell+1)*steps+timeCells-1)/timeCells
		simd.RootShares(dst[cell*size:][:size], t.level.cells[h.offset:], t.starts[from:to], across, across*t.level.cols, binFloor)
	}
}

// shape fills dst with the x and y of equal parts of the track, without the camera's motion, over its length.
func (t *track) shape(dst []float32, length float32) {
	clear(dst)
	if length == 0 {
		return
	}
	// On a clock with parts × steps ticks, a part lasts t.steps ticks and a step lasts parts.
	parts := len(dst) / 2
	for tick := 0; tick < parts*t.steps; {
		part, step := tick/t.steps, tick/parts
		end := min((part+1)*t.steps, (step+1)*parts)
		move := t.path[step].move.times(float32(end-tick) / float32(parts) / length)
		dst[2*part] += move.x
		dst[2*part+1] += move.y
		tick = end
	}
}
