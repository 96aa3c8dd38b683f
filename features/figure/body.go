package figure

import (
	"image"
	"slices"

	"example.com/kinema/features/plane"
)

const (
	// surroundReach is how far to each side a cell's surroundings extend, as a share of the
	// stage's height. A body narrower than this is outvoted in their median.
	surroundReach = 0.35
	// textureMargin multiplies the median difference of cells from their surroundings.
	textureMargin = 4
	// bodyShare is how far a still body stands out at least, as a share of how far its moving parts do.
	bodyShare = 0.5
	// stayShare is the share of the movements that cover one column if the mover stays on the spot.
	// Somebody who walks past a post covers it only briefly.
	stayShare = 0.6
	// leastBody is the least height of a still body, as a share of the height of what moves.
	leastBody = 0.5
	// headroom is how far above the moving parts, in cells, the rest of the body may reach at
	// least, and so how small a movement may be and still bring in the trunk beside it.
	headroom = gridSide / 6
)

// eraseStillBody paints somebody who stays on the spot out of the median picture, and
// returns their box, if there was anybody. The body is a shape that touches the movements
// and stands out from the cells to its left and right, which then replace it.
func eraseStillBody(median plane.Bytes, movements []blob) image.Rectangle {
	spot, stays := spotOf(movements, median.W)
	if !stays {
		return image.Rectangle{}
	}
	surround := medianAlongRows(median, int(surroundReach*float64(median.H)))
	// Legs may be far below the hands, but the head and the trunk are near.
	near := spot.Inset(-max(headroom, spot.Dy()/2))
	near.Max.Y = median.H
	standout := plane.New[uint8](median.W, median.H)
	var texture, contrast histogram
	for y := range median.H {
		for x, level := range median.Row(y) {
			difference := uint8(distance(level, surround.Row(y)[x]))
			texture.add(difference, 1)
			if image.Pt(x, y).In(near) {
				standout.Row(y)[x] = difference
			}
		}
	}
	for _, moved := range movements {
		contrast.add(uint8(moved.mass/len(moved.cells)), 1)
	}
	level := max(faintest, textureMargin*texture.quantile(0.5), int(bodyShare*float64(contrast.quantile(0.5))))

	for _, shape := range assemble(blobsOf(standout, level)) {
		if shape.box.Inset(-1).Overlaps(spot) && float64(shape.box.Dy()) >= leastBody*float64(spot.Dy()) {
			paint(median, surround, shape.cells)
			return shape.box.Union(spot)
		}
	}
	return image.Rectangle{}
}

// spotOf returns the typical box of the movements, if they stay in one place.
func spotOf(movements []blob, width int) (spot image.Rectangle, stays bool) {
	if len(movements) == 0 {
		return image.Rectangle{}, false
	}
	covered := make([]int, width)
	for _, moved := range movements {
		for x := moved.box.Min.X; x < moved.box.Max.X; x++ {
			covered[x]++
		}
	}
	middle := func(side func(image.Rectangle) int) int {
		sides := make([]int, len(movements))
		for i, moved := range movements {
			sides[i] = side(moved.box)
		}
		slices.Sort(sides)
		return sides[len(sides)/2]
	}
	spot = image.Rect(
		-middle(func(r image.Rectangle) int { return -r.Min.X }),
		-middle(func(r image.Rectangle) int { return -r.Min.Y }),
		middle(func(r image.Rectangle) int { return r.Max.X }),
		middle(func(r image.Rectangle) int { return r.Max.Y }))
	return spot, float64(slices.Max(covered)) >= stayShare*float64(len(movements))
}

// paint copies cells from src to dst, with their neighbours: a body's rim is a blend of body and background.
func paint(dst, src plane.Bytes, cells []image.Point) {
	for _, cell := range cells {
		patch := square(cell).Inset(-1).Intersect(bounds(dst))
		for y := patch.Min.Y; y < patch.Max.Y; y++ {
			copy(dst.Row(y)[patch.Min.X:patch.Max.X], src.Row(y)[patch.Min.X:])
		}
	}
}
