package trajectory

import "math"

const (
	mostSteps = 15
	// A track is astray if it spreads more than wildSpread pixels either way, or if one
	// step is longer than jumpLength pixels and is more than jumpShare of the path.
	wildSpread = 50
	jumpLength = 20
	jumpShare  = 0.7
	// A track with no step longer than calmStep can do neither, since it spreads no more than half its length.
	calmStep = min(jumpLength, 2*wildSpread/mostSteps)
)

// track is a point followed through the frames, in the frame's pixels. Its steps are in its level's trails.
type track struct {
	head  point // where it is now
	steps int
	last  int32 // where its latest step is in that step's trail
	// longest and ownLongest are the squares of its longest step, with and without the camera's motion.
	longest, ownLongest float32
}

type step struct {
	from     point
	move     point // without the camera's motion
	previous int32 // where the track's step before is in its trail
}

// A trail is one step of every track, in their order. Most tracks are never
// described, so a step is written where that is cheapest, and a path is put together on demand.
type trail []step

// take moves the track on by the flow, of which the camera accounts for shift, and notes the step at a place in a trail.
func (t *track) take(move, shift point, in trail, at int) {
	own := move.minus(shift)
	in[at] = step{t.head, own, t.last}
	t.head, t.steps, t.last = t.head.plus(move), t.steps+1, int32(at)
	t.longest, t.ownLongest = larger(t.longest, move.squared()), larger(t.ownLongest, own.squared())
}

// larger is max for numbers that are not negative, whose bits are in their order. It needs no branch.
func larger(a, b float32) float32 {
	return math.Float32frombits(max(math.Float32bits(a), math.Float32bits(b)))
}

// path is a whole track, in the frame's pixels.
type path struct {
	steps             []step
	mean, spread      point   // of its places
	length, ownLength float32 // of its steps, with and without the camera's motion
}

// pathOf returns the path of a track that has taken the latest step. It is valid until the next call.
func (d *describer) pathOf(l *level, t *track) path {
	p := path{steps: d.path[:t.steps]}
	next, sum, at := t.head, t.head, t.last
	for i := t.steps - 1; i >= 0; i-- {
		step := l.trails[d.slot(t.steps-i)][at]
		p.steps[i], at = step, step.previous
		p.length, p.ownLength = p.length+next.minus(step.from).length(), p.ownLength+step.move.length()
		next, sum = step.from, sum.plus(step.from)
	}
	places := float32(t.steps + 1)
	p.mean = sum.times(1 / places)
	sum = t.head.minus(p.mean).squares()
	for _, step := range p.steps {
		sum = sum.plus(step.from.minus(p.mean).squares())
	}
	p.spread = sum.times(1 / places).roots()
	return p
}

// astray reports whether the flow has lost a track's point, with the limits multiplied by scale.
func (d *describer) astray(l *level, t *track, scale float32) bool {
	longest := root(t.longest)
	if longest <= calmStep*scale {
		return false
	}
	p := d.pathOf(l, t)
	return max(p.spread.x, p.spread.y) > wildSpread*scale || (longest > jumpLength*scale && longest > jumpShare*p.length)
}
