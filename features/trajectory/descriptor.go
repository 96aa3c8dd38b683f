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
	name  string
	bins  int
	place int // within a cell
	// opposite is what a bin and its mirror image add up to, in eighths of a turn.
	opposite int
}

func (h histogram) size() int { return timeCells * patchCells * h.bins }

// A mirror reverses a vector's x. It reverses the flow's x as well, so the slope of that has its y reversed instead.
const reverseX, reverseY = simd.Octants / 2, 0

var hog = histogram{"hog", simd.Octants, hogPlace, reverseX}

// histograms are in the order of a row.
var histograms = [...]histogram{
	hog,
	{"hof", simd.Octants + 1, hofPlace, reverseX},
	{"mbhx", simd.Octants, mbhXPlace, reverseY},
	{"mbhy", simd.Octants, mbhYPlace, reverseX},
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
	level   *level
	starts  []int
	fetched uint32 // keeps the compiler from dropping the reads of locate
}

// locate finds the patches of a path that ends with the latest step. The tube is valid until the next call.
// It reads from each cell, since those have left the nearer caches, and reads that nothing waits for are served side by side.
func (d *describer) locate(l *level, p path) *tube {
	starts, down, fetched := d.tube.starts[:0], cellBlocks*l.cols, uint32(0)
	for i, step := range p.steps {
		starts = append(starts, l.patch(step.from, d.slot(len(p.steps)-i)))
	}
	for _, start := range starts {
		for _, cell := range [patchCells]int{0, cellBlocks, down, down + cellBlocks} {
			fetched ^= math.Float32bits(l.cells[(start+cell)*simd.PackedCell])
		}
	}
	d.tube = tube{l, starts, fetched}
	return &d.tube
}

// read writes every kind of histogram to dst, each in the order time, x, y, bin.
func (t *tube) read(dst []float32) {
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
func (t *tube) patch(dst []float32, h histogram, first, end int) {
	var ninths []float32
	if h.bins > simd.Octants {
		ninths = t.level.stills
	}
	simd.RootShares(dst, t.level.cells, h.place, ninths, t.starts[first:end], cellBlocks, cellBlocks*t.level.cols)
}

// shape fills dst with the x and y of equal parts of the track, without the camera's motion, over its length.
func (p path) shape(dst []float32) {
	clear(dst)
	if p.ownLength == 0 {
		return
	}
	// On a clock with parts × steps ticks, a part lasts steps ticks and a step lasts parts.
	parts, steps := len(dst)/2, len(p.steps)
	for tick, part, step := 0, 0, 0; part < parts; {
		end := min((part+1)*steps, (step+1)*parts)
		move := p.steps[step].move.times(float32(end-tick) / float32(parts) / p.ownLength)
		dst[2*part] += move.x
		dst[2*part+1] += move.y
		if tick = end; end == (part+1)*steps {
			part++
		}
		if end == (step+1)*parts {
			step++
		}
	}
}
