package figure

import "math"

const (
	// cutReach is how far to each side of a cut, in seconds, the change is compared with it.
	// It spans two frames at 8 frames a second.
	cutReach = 0.3
	// cutRatio is how many times greater than any near it the change at a cut is.
	cutRatio = 2
	// leastCut is the least change at a cut: a small figure that jumps to another place.
	leastCut = 0.2
)

// changeBetween returns the mean difference between two frames, leaving out what is
// too faint to count. It is infinite if their sizes differ.
func changeBetween(a, b heldFrame) float64 {
	if bounds(a.Image) != bounds(b.Image) {
		return math.Inf(1)
	}
	sum := 0
	for i, level := range a.cells.Pix {
		sum += max(0, distance(level, b.cells.Pix[i])-faintest)
	}
	return float64(sum) / float64(len(a.cells.Pix))
}

// isCut reports whether frame i starts a new shot: its change from the frame before is a lone spike.
func isCut(frames []heldFrame, i int) bool {
	change := frames[i].change
	if math.IsInf(change, 1) {
		return true
	}
	// With no other change to compare with, two frames are taken for one shot.
	if change < leastCut || len(frames) == 2 {
		return false
	}
	for j, other := range frames {
		near := j == i-1 || j == i+1 || math.Abs(other.Time-frames[i].Time) <= cutReach
		if near && j != i && cutRatio*other.change > change {
			return false
		}
	}
	return true
}
