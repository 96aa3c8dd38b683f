package trajectory

import (
	"math"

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
	newFlow() flowSource
	// steps returns how many steps a track takes when frames lie so many seconds apart, and the factor on their flow.
	steps(interval float64) (steps int, pace float32)
	// describe adds the row of a track that has ended, if it deserves one.
	describe(d *describer, l *level, t *track, whole bool)
}

// A flowSource follows one sequence of frames.
type flowSource interface {
	// next sets each level's flow, from the previous frame to this one, whose pictures the levels hold.
	// For the first frame it only takes note.
	next(image plane.Bytes, levels []*level, first bool)
}

// describer follows the points of one clip. Tracks hold only their places: the histograms of
// the last steps are kept, and are read when a track ends, for the few tracks that are described.
type describer struct {
	style      style
	compensate bool
	emit       func(matrix.Dense)

	frame   video.Frame // the latest
	size    point
	step    int     // how many have been taken since the levels were made
	steps   int     // that a whole track takes, at the latest frame rate
	pace    float32 // the latest factor on the flow
	flow    flowSource
	levels  []*level
	binner  binner
	camera  camera
	focus   focus
	matches []match
	spare   []*track
	starts  [mostSteps]int
	row     []float32 // being written
	rows    matrix.Dense
}

// Add takes the clip's next frame. A change of size is a cut.
func (d *describer) Add(f video.Frame) {
	size := point{float32(f.Image.W), float32(f.Image.H)}
	if len(f.Image.Pix) == 0 {
		return
	}
	first := d.levels == nil || size != d.size
	if first {
		d.Close()
		d.size, d.levels, d.step, d.flow = size, newLevels(f.Image.W, f.Image.H), 0, d.style.newFlow()
	}
	interval := f.Time - d.frame.Time
	d.frame = f
	d.levels[0].see(f.Image)
	for i, l := range d.levels[1:] {
		l.shrink(d.levels[i])
	}
	d.flow.next(f.Image, d.levels, first)
	if !first {
		d.advance(interval)
	}
	for _, l := range d.levels {
		l.slope.differentiate(l.picture)
		d.seed(l)
	}
}

// Close describes the tracks that the clip's end cuts short.
func (d *describer) Close() {
	if d.levels != nil && d.step == 0 { // a lone picture is a still clip
		d.Add(d.frame)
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

// advance takes one step along the levels' flow.
func (d *describer) advance(interval float64) {
	d.steps, d.pace = d.style.steps(interval)
	camera := identity
	if d.compensate {
		camera = d.camera.motion(d.match(d.levels[0]), d.size)
	}
	slot := d.step % mostSteps
	d.step++
	for _, l := range d.levels {
		l.compensate(camera)
		d.binner.fill(l, slot, d.pace)
	}
	d.focus.see(d.levels[min(focusLevel, len(d.levels)-1)], d.size, slot, d.pace)
	for _, l := range d.levels {
		d.follow(l, camera)
	}
	d.flush()
}

// match pairs textured points, spread over the frame, with where the flow takes them.
func (d *describer) match(l *level) []match {
	d.matches = d.matches[:0]
	for _, p := range l.textured(max(int(math.Round(math.Sqrt(float64(len(l.corners))/cameraMatches))), 1)) {
		d.matches = append(d.matches, match{p, p.plus(l.flow.at(p, d.size))})
	}
	return d.matches
}

// follow moves a level's tracks, and ends those that leave the frame or have taken their steps.
func (d *describer) follow(l *level, camera homography) {
	alive := l.tracks[:0]
	for _, t := range l.tracks {
		move := l.flow.at(t.head, d.size)
		t.path[t.steps] = step{t.head, move.minus(camera.shift(t.head))}
		t.head = t.head.plus(move)
		t.steps++
		inside := t.head.x > 0 && t.head.x < d.size.x && t.head.y > 0 && t.head.y < d.size.y
		if inside && t.steps < d.steps {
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

// keepRow adds a copy of row to those that will be emitted.
func (d *describer) keepRow() {
	if d.rows.Append(d.row); d.rows.Rows == batchRows {
		d.flush()
	}
}

func (d *describer) flush() {
	if d.rows.Rows > 0 {
		d.emit(d.rows)
		d.rows.Rows, d.rows.Data = 0, d.rows.Data[:0]
	}
}
