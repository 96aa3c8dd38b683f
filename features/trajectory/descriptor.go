package trajectory

import (
	"math"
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
	name string
	bins int
	// offset is within a cell of motion, or is ofGradients.
	offset int
	// opposite is what a bin and its mirror image add up to, in eighths of a turn.
	opposite int
}

func (h histogram) size() int { return timeCells * patchCells * h.bins }

// A mirror reverses a vector's x. It reverses the flow's x as well, so the slope of that has its y reversed instead.
const reverseX, reverseY = simd.Octants / 2, 0

// ofGradients marks the histogram that has cells to itself.
const ofGradients = -1

var hog = histogram{"hog", simd.Octants, ofGradients, reverseX}

// histograms are in the order of a row.
var histograms = [...]histogram{
	hog,
	{"hof", simd.Octants + 1, hofBins, reverseX},
	{"mbhx", simd.Octants, mbhXBins, reverseY},
	{"mbhy", simd.Octants, mbhYBins, reverseX},
}

// mirror reorders the columns of patches as a mirror would.
func (h histogram) mirror(patches []int) {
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
	level             *level
	steps             int
	gradients, motion [mostSteps]int
	fetched           uint32 // keeps the compiler from dropping the reads of fetch
}

// locate finds the patches of a track that has taken the latest step. The tube is valid until the next call.
func (d *describer) locate(l *level, t *track) *tube {
	d.tube.level, d.tube.steps = l, t.steps
	for i, step := range t.path[:t.steps] {
		cell := l.patch(step.from, (d.step-t.steps+i)%mostSteps)
		d.tube.gradients[i], d.tube.motion[i] = cell*simd.Octants, cell*motionBins
	}
	return &d.tube
}

// read writes every kind of histogram to dst, each in the order time, x, y, bin.
func (t *tube) read(dst []float32) {
	steps := t.steps
	t.fetch()
	for _, h := range histograms {
		size := patchCells * h.bins
		for cell := range timeCells {
			// The cells share the steps evenly. A step that straddles two counts in both.
			t.patch(dst[:size], h, cell*steps/timeCells, ((cell+1)*steps+timeCells-1)/timeCells)
			dst = dst[size:]
		}
	}
}

// fetch reads a value from each cache line of the tube's cells. Those of earlier steps have left
// the nearer caches, and reads that nothing waits for are served side by side.
func (t *tube) fetch() {
	const lineValues = 16
	gradients, motion, bits := t.level.gradients.Pix, t.level.motion.Pix, uint32(0)
	down := cellBlocks * t.level.cols
	for i := range t.steps {
		for _, cell := range [patchCells]int{0, cellBlocks, down, down + cellBlocks} {
			bins := motion[t.motion[i]+cell*motionBins:][:motionBins]
			bits ^= math.Float32bits(gradients[t.gradients[i]+cell*simd.Octants]) ^
				math.Float32bits(bins[0]) ^ math.Float32bits(bins[lineValues]) ^ math.Float32bits(bins[stillBin])
		}
	}
	t.fetched = bits
}

// patch sets dst to the mean of the normalised patches of the steps from first up to end.
func (t *tube) patch(dst []float32, h histogram, first, end int) {
	cells, starts, across := t.level.gradients.Pix, &t.gradients, cellBlocks*simd.Octants
	if h.offset != ofGradients {
		cells, starts, across = t.level.motion.Pix[h.offset:], &t.motion, cellBlocks*motionBins
	}
	simd.RootShares(dst, cells, starts[first:end], across, across*t.level.cols, binFloor)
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
