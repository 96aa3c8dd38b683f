package efros

import (
	"math"
	"slices"

	"example.com/kinema/features/plane"
)

const (
	// The window is windowW × windowH pixels, of which the figure covers figureHeight.
	windowW, windowH, figureHeight = 64, 96, 65
	// statureReach is how far before and after a frame, in seconds, the figure's median height is
	// taken: long enough to outlast a gesture, short enough to follow a zoom.
	statureReach = 1.5
	// steadyReach is how far, in seconds, the window's position is averaged.
	steadyReach = 0.15
)

// window returns the part of the picture to describe for near[at], whose figure is in view. A tight box jumps
// with every gesture, so the window rests on the figure's feet and leans towards its usual height.
func window(near []step, at int) plane.Rect {
	now := near[at].Time
	within := func(reach float64) ([]step, int) {
		return stretch(near, at, func(s step) bool { return s.Found && math.Abs(s.Time-now) <= reach })
	}
	seen, _ := within(statureReach)
	heights := make([]float32, len(seen))
	for i, s := range seen {
		heights[i] = s.Box.H
	}
	slices.Sort(heights)
	stature := (heights[(len(heights)-1)/2] + 2*near[at].Box.H) / 3

	seen, middle := within(steadyReach)
	side := min(middle, len(seen)-1-middle) // as many frames before as after, or a travelling figure would drift
	var centre, feet float32
	for _, s := range seen[middle-side : middle+side+1] {
		centre += (s.Box.X + s.Box.W/2) / float32(2*side+1)
		feet += (s.Box.Y + s.Box.H) / float32(2*side+1)
	}
	w, h := stature*windowW/figureHeight, stature*windowH/figureHeight
	return plane.Rect{X: centre - w/2, Y: feet - (h+stature)/2, W: w, H: h}
}
