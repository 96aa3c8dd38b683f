package video

import "math"

const (
	// tickSlack, in ticks, makes a tick half-way between two frames go to the
	// earlier one whatever the rounding of their times.
	tickSlack = 1e-6
	// nudge, in seconds, separates frames that carry the same time.
	nudge = 1e-4
	// resetJump is the step back, in seconds, beyond which a file's clock is taken
	// to have restarted, as it does where recordings were joined.
	resetJump = 0.5
	// maxPause is the step forward, in seconds, beyond which a timestamp is taken
	// for rubbish. It is a month, to leave room for time-lapse cameras.
	maxPause = 31 * 24 * 60 * 60
)

// timeline turns a file's timestamps into times that rise strictly.
type timeline struct {
	started  bool
	anchored bool    // origin is known beforehand, and the first frame may be later
	origin   float64 // the timestamp that counts as time 0
	last     float64 // the previous frame's time; at first, the time to start from
	step     float64 // the previous interval between frames
}

// next returns the time of the next frame, whose timestamp is NaN if it has none.
func (l *timeline) next(stamp float64) float64 {
	if !l.started {
		if l.started, l.step = true, 1.0/nominalFPS; l.anchored {
			l.last = stamp - l.origin
		} else {
			l.origin = stamp - l.last
		}
		return l.last
	}
	t := stamp - l.origin
	switch {
	case math.IsNaN(t) || t < l.last-resetJump || t > l.last+maxPause:
		t = l.last + max(l.step, nudge)
		l.origin = stamp - t
	case t <= l.last:
		t = l.last + nudge
	default:
		l.step = t - l.last
	}
	l.last = t
	return t
}

// thinner passes on the frames that are nearest to a tick of its clock, which starts with the clip's first frame. A frame
// owns the time up to half-way to its neighbours, so each waits for its successor.
type thinner struct {
	rate    float64
	emit    func(Frame) bool
	stopped bool // emit has returned false

	held    Frame
	holding bool
	step    float64 // the interval before the held frame
	tick    float64 // the number of the first tick that no frame owns yet
}

// add takes the next frame, and reports whether more are wanted.
func (t *thinner) add(f Frame) bool {
	if t.rate == 0 {
		t.stopped = !t.emit(f)
		return !t.stopped
	}
	if t.holding {
		t.step = f.Time - t.held.Time
		t.flush()
	}
	t.held, t.holding = f, true
	return !t.stopped
}

// flush passes on the held frame if it owns a tick.
func (t *thinner) flush() {
	if !t.holding || t.stopped {
		return
	}
	t.holding = false
	if end := (t.held.Time-t.held.First+t.step/2)*t.rate + tickSlack; t.tick <= end {
		t.tick = math.Floor(end) + 1
		t.stopped = !t.emit(t.held)
	}
}
