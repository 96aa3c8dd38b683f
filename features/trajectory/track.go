package trajectory

const (
	mostSteps = 15
	// A track is astray if it spreads more than wildSpread pixels either way, or if one
	// step is longer than jumpLength pixels and is more than jumpShare of the path.
	wildSpread = 50
	jumpLength = 20
	jumpShare  = 0.7
)

// track is a point followed through the frames, in the frame's pixels.
type track struct {
	head  point // where it is now
	steps int
	path  [mostSteps]step
}

type step struct {
	from point
	move point // without the camera's motion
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
	sum = t.head.minus(s.mean).squares()
	for _, step := range t.path[:t.steps] {
		sum = sum.plus(step.from.minus(s.mean).squares())
	}
	s.spread = sum.times(1 / places).roots()
	return s
}

// astray reports whether the flow has lost the point, with the limits multiplied by scale.
func (s summary) astray(scale float32) bool {
	return max(s.spread.x, s.spread.y) > wildSpread*scale || (s.longest > jumpLength*scale && s.longest > jumpShare*s.length)
}
