package trajectory

const (
	// focusLevel is the level whose grid the motion is sampled on. It has some 800 points.
	focusLevel = 2
	// A point's weight is how much its flow exceeds stillFlow, but no more than mostWeight, so that one
	// fast limb does not outweigh a body. leastWeight makes the focus of a still frame that of its texture.
	mostWeight, leastWeight = 3, 0.001
	// leastSpread, as a share of the frame, is added to the focus's deviation.
	leastSpread = 0.03
	// focusReach is how many deviations make one unit, so that most places lie within half a unit of the centre.
	focusReach = 4
)

// moments sums weighted places, in 0..1.
type moments struct {
	weight       float32
	sum, squares point
}

// focus keeps where the motion was in each of the last few steps. It stands in for a box round the actor.
type focus [mostSteps]moments

// see notes where the corners of a level move by themselves.
func (f *focus) see(corners []corner, own probe, size point, slot int, pace float32) {
	var m moments
	for _, c := range corners {
		weight := min(max(own.at(c.place).length()*pace-stillFlow, 0), mostWeight) + leastWeight
		p := c.place.over(size)
		m = moments{m.weight + weight, m.sum.plus(p.times(weight)), m.squares.plus(p.squares().times(weight))}
	}
	f[slot] = m
}

// relative returns a place, in 0..1, as seen from the centre of the motion in the steps from first up to end.
func (f *focus) relative(p point, first, end int) point {
	var all moments
	for step := first; step < end; step++ {
		m := f[step%mostSteps]
		all = moments{all.weight + m.weight, all.sum.plus(m.sum), all.squares.plus(m.squares)}
	}
	if all.weight == 0 {
		return point{}
	}
	centre := all.sum.times(1 / all.weight)
	variance := all.squares.times(1 / all.weight).minus(centre.squares())
	spread := point{max(variance.x, 0), max(variance.y, 0)}.roots().plus(point{leastSpread, leastSpread})
	return p.minus(centre).over(spread.times(focusReach))
}
