package trajectory

import "math"

// The papers' limits, in a level's pixels.
const (
	mostSteps = 15
	// A track is still if it spreads less than stillSpread both ways, and astray if more than wildSpread either way.
	stillSpread = 1.7320508 // √3
	wildSpread  = 50
	// A step longer than jumpLength that is more than jumpShare of the path is a fault of the flow.
	jumpLength = 20
	jumpShare  = 0.7
	// cameraStep is the longest step that is put down to an error in the camera's motion.
	cameraStep = 1
)

// track is a point followed through the frames, in the frame's pixels.
type track struct {
	head  point // where it is now
	steps int
	path  [mostSteps]struct {
		from point
		move point // without the camera's motion
	}
}

// summary describes a whole track, in the frame's pixels.
type summary struct {
	mean, spread    point   // of its places
	length, longest float32 // of its steps
	ownLength       float32 // and of its steps without the camera's motion
	ownLongest      float32
}

func (t *track) summarise() (s summary) {
	next, sum := t.head, t.head
	for i := t.steps - 1; i >= 0; i-- {
		step := t.path[i]
		length, own := next.minus(step.from).length(), step.move.length()
		s.length, s.ownLength = s.length+length, s.ownLength+own
		if length > s.longest {
			s.longest = length
		}
		if own > s.ownLongest {
			s.ownLongest = own
		}
		next, sum = step.from, sum.plus(step.from)
	}
	places := float32(t.steps + 1)
	s.mean = sum.times(1 / places)
	squares := func(p point) point { p = p.minus(s.mean); return point{p.x * p.x, p.y * p.y} }
	sum = squares(t.head)
	for _, step := range t.path[:t.steps] {
		sum = sum.plus(squares(step.from))
	}
	s.spread = point{float32(math.Sqrt(float64(sum.x / places))), float32(math.Sqrt(float64(sum.y / places)))}
	return s
}

// astray reports whether the flow has lost the point, at a level of the given scale.
func (s summary) astray(scale float32) bool {
	return max(s.spread.x, s.spread.y) > wildSpread*scale || (s.longest > jumpLength*scale && s.longest > jumpShare*s.length)
}
