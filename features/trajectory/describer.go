package trajectory

import (
	"math/bits"
	"slices"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// batchRows is how many rows are emitted at once: few enough to stay in the processor's cache.
const batchRows = 256

// style is what differs between the papers' rows and those for recognition.
type style interface {
	newFlow() flowSource
	// steps returns how many steps a track takes when frames lie so many seconds apart, and the factor on their flow.
	steps(interval float64) (steps int, pace float32)
	// describe adds the row of a track that has ended, if it deserves one.
	describe(d *describer, l *level, t *track, whole bool)
}

// A flowSource follows one sequence of frames.
type flowSource interface {
	// next sets each level's flow, from the previous frame to this one, whose pictures are given.
	// For the first frame it only takes note.
	next(image plane.Bytes, pictures []picture, levels []level, first bool)
}

// describer follows the points of one clip at one tempo. Tracks hold only their places: the histograms of
// the last steps are kept, and are read when a track ends, for the few tracks that are described.
type describer struct {
	style      style
	compensate bool
	emit       func(matrix.Dense)

	frame  video.Frame // the latest
	size   point
	step   int     // how many have been taken since the levels were made
	steps  int     // that a whole track takes, at the latest frame rate
	pace   float32 // the latest factor on the flow
	flow   flowSource
	levels []level        // nil between clips
	stack  *stack         // which holds them
	slots  [mostSteps]int // of the last steps, the latest first
	// landmarks and focusCorners are those of the frame that the next step starts from.
	landmarks, focusCorners []corner

	binner  binner
	camera  camera
	focus   focus
	matches []match
	tube    tube
	path    [mostSteps]step
	rows    matrix.Dense
}

// add takes the next frame, which the pyramid has seen. A change of size is a cut.
func (d *describer) add(f video.Frame, seen *pyramid) {
	first := d.levels == nil || seen.size != d.size
	if first {
		d.close()
		d.size, d.step, d.flow = seen.size, 0, d.style.newFlow()
		d.stack = spareStacks.Get().(*stack)
		d.levels = d.stack.reset(seen.pictures)
	}
	interval := f.Time - d.frame.Time
	d.frame = f
	d.flow.next(f.Image, seen.pictures, d.levels, first)
	if !first {
		d.advance(interval)
	}
	for i := range d.levels {
		l, p := &d.levels[i], &seen.pictures[i]
		copy(l.gradients.Pix, p.gradients.Pix)
		l.seed(p.corners)
	}
	d.landmarks = append(d.landmarks[:0], seen.landmarks...)
	d.focusCorners = append(d.focusCorners[:0], seen.pictures[d.focusLevel()].corners...)
}

func (d *describer) focusLevel() int { return min(focusLevel, len(d.levels)-1) }

// close describes the tracks that the clip's end cuts short.
func (d *describer) close() {
	if d.levels == nil {
		return
	}
	if d.step == 0 { // a lone picture is a still clip
		var again pyramid
		again.see(d.frame.Image)
		d.add(d.frame, &again)
	}
	for i := range d.levels {
		l := &d.levels[i]
		for j := range l.tracks {
			if t := &l.tracks[j]; t.steps > 0 {
				d.style.describe(d, l, t, false)
			}
		}
	}
	spareStacks.Put(d.stack)
	d.stack, d.levels = nil, nil
	d.flush()
}

// advance takes one step along the levels' flow.
func (d *describer) advance(interval float64) {
	slot := d.freeSlot()
	d.steps, d.pace = d.style.steps(interval)
	camera := identity
	if d.compensate {
		d.matches = d.matches[:0]
		flow := d.levels[0].flow.over(d.size)
		for _, c := range d.landmarks {
			d.matches = append(d.matches, match{c.place, c.place.plus(flow.at(c.place))})
		}
		camera = d.camera.motion(d.matches, d.size)
	}
	copy(d.slots[1:], d.slots[:])
	d.slots[0] = slot
	d.step++
	for i := range d.levels {
		l := &d.levels[i]
		l.compensate(&camera)
		d.binner.fill(l, slot, d.pace)
	}
	d.focus.see(d.focusCorners, d.levels[d.focusLevel()].own.over(d.size), d.size, (d.step-1)%mostSteps, d.pace)
	for i := range d.levels {
		d.follow(&d.levels[i], &camera)
	}
	d.flush()
}

// slot returns where a step's cells and trails are kept, 1 being the latest step.
func (d *describer) slot(back int) int { return d.slots[back-1] }

// freeSlot returns the first slot that no track needs. Those under way are a step or more short of being whole.
func (d *describer) freeSlot() int {
	var used uint
	for back := 1; back < d.steps && back <= d.step; back++ {
		used |= 1 << d.slot(back)
	}
	return bits.TrailingZeros(^used)
}

// follow moves a level's tracks, and ends those that leave the frame or have taken their steps.
func (d *describer) follow(l *level, camera *homography) {
	alive, flow := 0, l.flow.over(d.size)
	steps := slices.Grow(l.trails[d.slot(1)][:0], len(l.tracks))[:len(l.tracks)]
	l.trails[d.slot(1)] = steps
	for i := range l.tracks {
		t := &l.tracks[i]
		t.take(flow.at(t.head), camera.shift(t.head), steps, i)
		inside := t.head.x > 0 && t.head.x < d.size.x && t.head.y > 0 && t.head.y < d.size.y
		if inside && t.steps < d.steps {
			l.tracks[alive] = *t
			alive++
		} else if inside {
			d.style.describe(d, l, t, true)
		}
	}
	l.tracks = l.tracks[:alive]
}

// newRows returns n rows, side by side, that will be emitted. They hold anything.
func (d *describer) newRows(n int) []float32 {
	if d.rows.Rows+n > batchRows {
		d.flush()
	}
	from := len(d.rows.Data)
	d.rows.Rows += n
	d.rows.Data = slices.Grow(d.rows.Data, batchRows*d.rows.Cols-from)[:d.rows.Rows*d.rows.Cols]
	return d.rows.Data[from:]
}

func (d *describer) flush() {
	if d.rows.Rows > 0 {
		d.emit(d.rows)
		d.rows.Rows, d.rows.Data = 0, d.rows.Data[:0]
	}
}
