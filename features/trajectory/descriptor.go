package trajectory

import (
	"slices"

	"example.com/kinema/internal/simd"
)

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
	// opposite is what a bin and its mirror image add up to, in eighths of a turn.
	opposite int
}

func (h histogram) size() int { return timeCells * patchCells * h.bins }

// A mirror reverses a vector's x. It reverses the flow's x as well, so the slope of that has its y reversed instead.
const reverseX, reverseY = simd.Octants / 2, 0

var hog = histogram{"hog", hogBins, simd.Octants, reverseX}

// histograms are in the order of a row.
var histograms = [...]histogram{
	hog,
	{"hof", hofBins, simd.Octants + 1, reverseX},
	{"mbhx", mbhXBins, simd.Octants, reverseY},
	{"mbhy", mbhYBins, simd.Octants, reverseX},
}

// mirror turns patches into those of the clip seen in a mirror.
func (h histogram) mirror(patches []float32) {
	half := patchCells / 2 * h.bins
	for patch := range slices.Chunk(patches, 2*half) {
		for cell := 0; cell < half; cell += h.bins {
			left, right := patch[cell:][:h.bins], patch[cell+half:][:h.bins]
			for k := range simd.Octants {
				image := (h.opposite - k) & (simd.Octants - 1)
				left[k], right[image] = right[image], left[k]
			}
			if h.bins > simd.Octants {
				left[simd.Octants], right[simd.Octants] = right[simd.Octants], left[simd.Octants]
			}
		}
	}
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

// read writes every kind of histogram to dst, each in the order time, x, y, bin.
func (t tube) read(dst []float32) {
	steps := len(t.starts)
	for _, h := range histograms {
		size := patchCells * h.bins
		for cell := range timeCells {
			// The cells share the steps evenly. A step that straddles two counts in both.
			t.patch(dst[:size], h, cell*steps/timeCells, ((cell+1)*steps+timeCells-1)/timeCells)
			dst = dst[size:]
		}
	}
}

// patch sets dst to the mean of the normalised patches of the steps from first up to end.
func (t tube) patch(dst []float32, h histogram, first, end int) {
	const across = cellBlocks * cellWidth
	simd.RootShares(dst, t.level.cells[h.offset:], t.starts[first:end], across, across*t.level.cols, binFloor)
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
