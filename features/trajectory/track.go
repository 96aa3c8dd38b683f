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

// track is a point followed through the frames, in the frame's pixels. Most are
// never described, and their paths, which lie apart, are then never fetched from memory.
type track struct {
	head  point // where it is now
	steps int
	// longest and ownLongest are the squares of its longest step, with and without the camera's motion.
	longest, ownLongest float32
	path                *[mostSteps]step
}

type step struct {
	from point
	move point // without the camera's motion
}

// take moves the track on by the flow, of which the camera accounts for shift.
func (t *track) take(move, shift point) {
	own := move.minus(shift)
	t.path[t.steps] = step{t.head, own}
	t.head, t.steps = t.head.plus(move), t.steps+1
	t.longest, t.ownLongest = larger(t.longest, move.squared()), larger(t.ownLongest, own.squared())
}

// larger is max for numbers that are not negative, whose bits are in their order. It needs no branch.
func larger(a, b float32) float32 {
	return math.Float32frombits(max(math.Float32bits(a), math.Float32bits(b)))
}

// summary describes a whole track, in the frame's pixels.
type summary struct {
	mean, spread      point   // of its places
	length, ownLength float32 // of its steps, with and without the camera's motion
}

func (t *track) summarise() (s summary) {
	next, sum := t.head, t.head
	for i := t.steps - 1; i >= 0; i-- {
		step := t.path[i]
		s.length, s.ownLength = s.length+next.minus(step.from).length(), s.ownLength+step.move.length()
		next, sum = step.from, sum.plus(step.from)
	}
	places := float32(t.steps + 1)
	s.mean = sum.times(1 / places)
	sum = t.head.minus(s.mean).squares()
	for _, step := range t.path[:t.steps] {
		sum = sum.plus(step.from.minus(s.mean).squares())
	}
	s.spread = sum.times(1 / places).roots()
	return s
}

// astray reports whether the flow has lost the point, with the limits multiplied by scale.
func (t *track) astray(scale float32) bool {
	longest := root(t.longest)
	if longest <= calmStep*scale {
		return false
	}
	s := t.summarise()
	return max(s.spread.x, s.spread.y) > wildSpread*scale || (longest > jumpLength*scale && longest > jumpShare*s.length)
}
