package trajectory

import (
	"math"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

const (
	// cameraMatches is about how many points the camera's motion is estimated from.
	cameraMatches = 350
	// batchRows is how many rows are emitted at once: few enough to stay in the processor's cache.
	batchRows = 256
)

// style is what differs between the papers' rows and those for recognition.
type style interface {
	reading() video.Options
	layout() encode.Layout
	// steps returns how many steps a track takes when frames lie so many seconds apart, and the factor on their flow.
	steps(interval float64) (steps int, pace float32)
	// describe adds the row of a track that has ended, if it deserves one.
	describe(d *describer, l *level, t *track, whole bool)
}

// describer follows the points of one clip. Tracks hold only their places: the histograms of
// the last steps are kept, and are read when a track ends, for the few tracks that are described.
type describer struct {
	style      style
	compensate bool
	emit       func(matrix.Dense)

	frame   video.Frame // the latest
	size    point
	step    int // how many have been taken since the levels were made
	pace    float32
	flow    flow.Dense
	levels  []*level
	binner  binner
	camera  camera
	matches []match
	spare   []*track
	starts  [mostSteps]int
	rows    matrix.Dense
}

// Add takes the clip's next frame. A change of size is a cut.
func (d *describer) Add(f video.Frame) {
	if field, ok := d.flow.Next(f.Image); ok {
		interval := f.Time - d.frame.Time
		d.frame = f
		d.advance(field, interval)
	} else {
		d.Close()
		d.frame, d.size = f, point{float32(f.Image.W), float32(f.Image.H)}
		d.levels, d.step = newLevels(f.Image.W, f.Image.H, mostSteps), 0
	}
	for i, l := range d.levels {
		if i == 0 {
			l.see(f.Image)
		} else {
			l.shrink(d.levels[i-1])
		}
		d.seed(l)
	}
}

// Close describes the tracks that the clip's end cuts short.
func (d *describer) Close() {
	if d.levels != nil && d.step == 0 { // a lone picture is a still clip
		still := plane.New[float32](d.frame.Image.W, d.frame.Image.H)
		d.advance(flow.Field{U: still, V: still}, 0)
	}
	for _, l := range d.levels {
		for _, t := range l.tracks {
			if t.steps > 0 {
				d.style.describe(d, l, t, false)
			}
		}
	}
	d.levels = nil
	d.flush()
}

// seed starts a track at every textured point that has none near it.
func (d *describer) seed(l *level) {
	l.findCorners()
	l.markTaken()
	for i, p := range l.textured(1) {
		if l.taken[i] {
			continue
		}
		var t *track
		if last := len(d.spare) - 1; last >= 0 {
			t, d.spare = d.spare[last], d.spare[:last]
		} else {
			t = new(track)
		}
		t.head, t.steps = p, 0
		l.tracks = append(l.tracks, t)
	}
}

// advance takes one step, from the picture that the levels hold along the given flow.
func (d *describer) advance(field flow.Field, interval float64) {
	var steps int
	steps, d.pace = d.style.steps(interval)
	motion, finest := identity, d.levels[0]
	finest.takeFlow(field.U, field.V)
	if d.compensate {
		motion = d.camera.motion(d.match(finest), d.size)
		finest.subtract(motion)
	}
	slot := d.step % mostSteps
	d.step++
	for i, l := range d.levels {
		if i > 0 {
			l.takeFlow(d.levels[i-1].u, d.levels[i-1].v)
		}
		d.binner.fill(l, slot, d.pace)
		d.follow(l, motion, steps)
	}
	d.flush()
}

// match pairs textured points, spread over the frame, with where the flow takes them.
func (d *describer) match(l *level) []match {
	d.matches = d.matches[:0]
	for _, p := range l.textured(max(int(math.Round(math.Sqrt(float64(len(l.corners))/cameraMatches))), 1)) {
		d.matches = append(d.matches, match{p, p.plus(l.flowAt(p))})
	}
	return d.matches
}

// follow moves a level's tracks, and ends those that leave the frame or have taken their steps.
func (d *describer) follow(l *level, camera homography, steps int) {
	alive := l.tracks[:0]
	for _, t := range l.tracks {
		step := &t.path[t.steps]
		step.from, step.move = t.head, l.flowAt(t.head)
		t.head = t.head.plus(step.move).plus(camera.shift(t.head))
		t.steps++
		inside := t.head.x > 0 && t.head.x < d.size.x && t.head.y > 0 && t.head.y < d.size.y
		if inside && t.steps < steps {
			alive = append(alive, t)
			continue
		}
		if inside {
			d.style.describe(d, l, t, true)
		}
		d.spare = append(d.spare, t)
	}
	l.tracks = alive
}

// newRow returns the next row to fill, whose values are unspecified.
func (d *describer) newRow() []float32 {
	if d.rows.Rows == batchRows {
		d.flush()
	}
	d.rows.Rows++
	d.rows.Data = d.rows.Data[:d.rows.Rows*d.rows.Cols]
	return d.rows.Row(d.rows.Rows - 1)
}

func (d *describer) flush() {
	if d.rows.Rows > 0 {
		d.emit(d.rows)
		d.rows.Rows = 0
	}
}
