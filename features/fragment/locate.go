package fragment

import (
	"math"
	"slices"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
)

const (
	// stretchFrames is how many frames are located together: two seconds, in which a figure seldom goes far.
	stretchFrames = 2 * efros.Rate
	// leastFound is the share of a stretch in which the tracker must find the figure to be believed.
	leastFound = 0.25
	// Under a moving camera the tracker often follows a piece of the scene. It is believed if its
	// windows hold mostMotion of all motion or, for a small figure, leastDensity times their share of it.
	mostMotion, leastDensity = 0.5, 3
	// roughSide is the width and height at which flow is measured to find where the motion is.
	roughSide = 64
	// rim is the width of that picture's border, where the flow is wrong because a pan takes the scene out of view.
	rim = 5
	// reach is a figure's height in standard deviations of its motion's position. An even bar would give √12.
	reach = 3.5
	// figureShare is how much of a window's height package efros gives to the figure.
	figureShare = 0.67
	// leastHeight is the least share of the picture's height for a box round the motion, which may be only a hand's.
	leastHeight = 0.4
)

// locate gives every sighting a box. If the boxes in a stretch can be believed, a frame without one takes that of the
// frame before, or the stretch's first. Any other stretch gets one box, round what moves against the camera's own motion.
func locate(sightings figure.Stream, given bool) figure.Stream {
	return func(yield func(figure.Sighting, error) bool) {
		var waiting []figure.Sighting
		flush := func(n int) bool {
			stretch := waiting[:n]
			waiting = slices.Clone(waiting[n:])
			settle(stretch, given)
			return !slices.ContainsFunc(stretch, func(s figure.Sighting) bool { return !yield(s, nil) })
		}
		for s, err := range sightings {
			if err != nil {
				_ = flush(len(waiting)) && yield(s, err)
				return
			}
			// The last stretch takes what is left over, which alone might be too short to judge.
			if waiting = append(waiting, s); len(waiting) == stretchFrames+Length && !flush(stretchFrames) {
				return
			}
		}
		flush(len(waiting))
	}
}

func settle(stretch []figure.Sighting, given bool) {
	found := slices.DeleteFunc(slices.Clone(stretch), func(s figure.Sighting) bool { return !s.Found })
	if len(found) == 0 || !given {
		if m := measure(stretch); float64(len(found)) <= leastFound*float64(len(stretch)) || !m.tracked() {
			box := m.box()
			for i, s := range stretch {
				stretch[i].Found, stretch[i].Box = true, box.Scale(float32(s.Image.W), float32(s.Image.H))
			}
			return
		}
	}
	last := found[0].Box
	for i, s := range stretch {
		if s.Found {
			last = s.Box
		}
		stretch[i].Found, stretch[i].Box = true, last
	}
}

// stir is where a stretch moves: the square of the flow at each point, once the camera's panning is undone.
type stir struct {
	// all is its sum, and x, y and yy its moments in shares of the picture.
	all, x, y, yy float64
	// In the frames with a figure, seen is the sum, held the part in its windows, and area the share that those cover.
	seen, held, area float64
}

func measure(stretch []figure.Sighting) (m stir) {
	var shrink plane.Resampler
	var lk flow.LucasKanade
	var before, now, steadied plane.Floats
	var points, inside float64
	for i, s := range stretch {
		before, now = now, before
		if shrink.Bytes(&now, roughSide, roughSide, s.Image, s.Image.Bounds()); i == 0 {
			continue
		}
		field := lk.Between(before, now)
		// Flow is 0 on a blank wall, which against a pan would count as motion, so the pan is undone and the flow measured again.
		pan := plane.Rect{X: roughMedian(field.U.Pix), Y: roughMedian(field.V.Pix), W: roughSide, H: roughSide}
		shrink.Floats(&steadied, roughSide, roughSide, now, pan)
		field = lk.Between(before, steadied)
		centreX, centreY := s.Box.Centre()
		h := s.Box.H / figureShare
		w := h * Width / Height
		window := plane.Rect{X: centreX - w/2, Y: centreY - h/2, W: w, H: h}.Scale(1/float32(s.Image.W), 1/float32(s.Image.H))
		for at := range now.Pix {
			if column, row := at%roughSide, at/roughSide; min(column, row) < rim || max(column, row) >= roughSide-rim {
				continue
			}
			u, v := field.U.Pix[at], field.V.Pix[at]
			e := float64(min(u*u+v*v, 1)) // the cap keeps a cut or a flash from deciding
			x, y := (float64(at%roughSide)+0.5)/roughSide, (float64(at/roughSide)+0.5)/roughSide
			m.all, m.x, m.y, m.yy = m.all+e, m.x+e*x, m.y+e*y, m.yy+e*y*y
			if s.Found {
				if m.seen, points = m.seen+e, points+1; window.Contains(float32(x), float32(y)) {
					m.held, inside = m.held+e, inside+1
				}
			}
		}
	}
	m.area = inside / max(points, 1)
	return m
}

// tracked reports whether the figure's windows are where the motion is.
func (m stir) tracked() bool { return m.held >= m.seen*min(mostMotion, leastDensity*m.area) }

// box returns a box round the motion, in shares of the picture, or in the middle if there is none.
func (m stir) box() plane.Rect {
	x, y, height := 0.5, 0.5, figureShare
	if m.all > 0 {
		x, y = m.x/m.all, m.y/m.all
		height = min(max(reach*math.Sqrt(max(m.yy/m.all-y*y, 0)), leastHeight), figureShare)
	}
	margin := height / figureShare / 2 // half the window, which is to stay within the picture's height
	y = min(max(y, margin), 1-margin)
	return plane.Rect{X: float32(x - height/4), Y: float32(y - height/2), W: float32(height / 2), H: float32(height)}
}

// roughMedian returns the median of a sample. Its step shares no factor with a row, so that it visits every column.
func roughMedian(values []float32) float32 {
	const step = 13
	var sample []float32
	for i := 0; i < len(values); i += step {
		sample = append(sample, values[i])
	}
	slices.Sort(sample)
	return sample[len(sample)/2]
}
