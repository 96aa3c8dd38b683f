package synth

import "math"

type point struct{ x, y float64 }

// reach returns the point at a distance from p, at an angle from straight down.
func (p point) reach(angle, distance float64) point {
	sin, cos := math.Sincos(angle)
	return point{p.x + distance*sin, p.y + distance*cos}
}

func (p point) min(q point) point { return point{min(p.x, q.x), min(p.y, q.y)} }
func (p point) max(q point) point { return point{max(p.x, q.x), max(p.y, q.y)} }

// limb is every point within a radius of a line, in one shade of grey.
type limb struct {
	from, to     point
	radius, grey float64
}

// bounds returns the top left and bottom right corners of the limb's tight box.
func (l limb) bounds() (low, high point) {
	low, high = l.from.min(l.to), l.from.max(l.to)
	return point{low.x - l.radius, low.y - l.radius}, point{high.x + l.radius, high.y + l.radius}
}

// moved scales the limb, by factors that may differ only in sign, and then shifts it.
func (l limb) moved(scale, shift point) limb {
	move := func(p point) point { return point{p.x*scale.x + shift.x, p.y*scale.y + shift.y} }
	return limb{move(l.from), move(l.to), l.radius * scale.y, l.grey}
}
