package figure

import (
	"image"

	"example.com/kinema/features/plane"
)

const (
	// tallestClose is the greatest height of a figure in a closer look, as a share of that look's
	// height. A taller one was large enough before, and may be only part of a body.
	tallestClose = 0.6
	// lookAbove is the share of a closer look that lies above the middle of the movements.
	// It is under half because hands move more often than feet.
	lookAbove = 0.4
	// lookAspect is a closer look's least width over its height.
	lookAspect = 1.25
	// elbowRoom is kept round every movement in a closer look, as a share of its height,
	// for the frames between those that were sampled.
	elbowRoom = 0.125
	// closest is the greatest enlargement. The shortest figure then fills two fifths of the stage.
	closest = 4
	// stooped is the height of somebody who bends, as a share of their full height.
	stooped = 0.6
	// coarseCell is the side, in pixels, from which a cell can hide limbs that the picture shows.
	coarseCell = 4
)

// A stage is the part of the picture in which the figure is sought, and what was seen there.
// The tracker's lengths and thresholds are relative to the stage, so they suit the figure
// only if the stage is in proportion to it.
type stage struct {
	grid
	survey
}

// stageOf chooses the stage for some frames of one shot: all that lies within their
// borders or, if a small figure stays on the spot, the part round that figure.
// It halves the stage for as long as a whole figure is found in the half.
func stageOf(frames []heldFrame) stage {
	inner := withinBorders(frames)
	best := look(frames, gridOf(inner, gridSide))
	lead := best // tells where to look next
	if best.movements == nil && best.cell >= coarseCell {
		lead = look(frames, gridOf(inner, 2*gridSide))
	}
	short := min(inner.Dx(), inner.Dy())
	for side := short / 2; side >= max(gridSide, short/closest); side /= 2 {
		part, ok := lead.closer(side)
		if !ok {
			break
		}
		near := look(frames, gridOf(part.Intersect(inner), gridSide))
		body := near.area(near.body)
		height := float64(body.Dy())
		cutOff := !body.Inset(-reliefReach * near.cell).Intersect(inner).In(part)
		if cutOff || height < stooped*shortest*float64(short) || height > tallestClose*float64(side) {
			break
		}
		best, lead = near, near
	}
	return best
}

func look(frames []heldFrame, g grid) stage {
	pictures := make([]plane.Bytes, len(frames))
	for i, frame := range frames {
		pictures[i] = frame.on(g)
	}
	return stage{g, surveyOf(pictures)}
}

// closer returns a part of the picture, at least side pixels high, that holds all the
// movements. There is none unless they stay on the spot and are small enough for it.
func (s stage) closer(side int) (image.Rectangle, bool) {
	spot, stays := spotOf(s.movements, s.w)
	spot = s.area(spot)
	if !stays || float64(spot.Dy()) > tallestClose*float64(side) {
		return image.Rectangle{}, false
	}
	middle := spot.Min.Add(spot.Max).Div(2)
	top, reach := middle.Y-int(lookAbove*float64(side)), int(lookAspect*float64(side)/2)
	part := image.Rect(middle.X-reach, top, middle.X+reach, top+side)
	for _, moved := range s.movements {
		part = part.Union(s.area(moved.box).Inset(-int(elbowRoom * float64(side))))
	}
	return part, true
}
