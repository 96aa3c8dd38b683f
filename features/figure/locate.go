package figure

import (
	"image"
	"slices"

	"example.com/kinema/features/plane"
)

const (
	// shortest is the least height of a figure, as a share of the picture's short side.
	shortest = 0.1
	// sliver is the width, as a share of its height, under which a figure that the
	// picture's side cuts off is not yet in view.
	sliver = 0.15
	// loyalty multiplies the mass of the figure that overlaps the last one found.
	loyalty = 3
	// solidShare is the share of a figure's contrast that soft shadows stay under.
	solidShare = 0.4
	// faintShare is the share of its contrast that counts above the feet, where no shadow falls.
	faintShare = 0.25
	// footShare is the share of a figure's height that its feet and ground shadow take up.
	footShare = 0.15
)

// locator finds the figure in the successive pictures of a shot.
type locator struct {
	view view
	last       image.Rectangle
	difference plane.Bytes
}

// locate returns the figure's box in cells, which has no area if there is no figure.
func (l *locator) locate(picture plane.Bytes, scene *backdrop) plane.Rect {
	steadied, seenFrom := scene.steady(picture, l.view)
	picture, l.view = steadied.Bytes, seenFrom
	scene.subtract(&l.difference, steadied)
	parts := slices.DeleteFunc(blobsOf(l.difference, 1), func(part blob) bool {
		return !l.isPresent(part, picture, scene.Bytes)
	})
	var best blob
	bestScore := 0
	for _, figure := range assemble(parts) {
		score := figure.mass
		if figure.box.Overlaps(l.last) {
			score *= loyalty
		}
		if score > bestScore {
			best, bestScore = figure, score
		}
	}
	l.last = l.withoutShadow(best)
	if !inView(l.last, picture) {
		l.last = image.Rectangle{}
	}
	return l.view.placeBox(l.last, picture)
}

// isPresent reports whether a blob's outline is sharper in the picture than in the scene.
// If not, the blob is where something used to be, or an edge that the camera has shifted.
func (l *locator) isPresent(part blob, picture, scene plane.Bytes) bool {
	var now, before int
	for _, cell := range part.cells {
		inside := cell.Y*picture.W + cell.X
		for _, step := range [...]image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
			outside := inside + step.Y*picture.W + step.X
			if cell.Add(step).In(bounds(picture)) && l.difference.Pix[outside] == 0 {
				now += distance(picture.Pix[inside], picture.Pix[outside])
				before += distance(scene.Pix[inside], scene.Pix[outside])
			}
		}
	}
	return 2*now > 3*before
}

// withoutShadow returns the box of the body in a blob.
func (l *locator) withoutShadow(figure blob) image.Rectangle {
	contrast := float64(figure.contrast(l.difference))
	boxOf := func(share float64, within image.Rectangle) image.Rectangle {
		var box image.Rectangle
		for _, cell := range figure.cells {
			if cell.In(within) && float64(l.difference.Row(cell.Y)[cell.X]) >= share*contrast {
				box = box.Union(image.Rectangle{cell, cell.Add(image.Pt(1, 1))})
			}
		}
		return box
	}
	all := boxOf(faintShare, figure.box)
	foot := int(footShare * float64(all.Dy()))
	upper := all
	upper.Max.Y -= foot
	upper = boxOf(solidShare, upper)
	if upper.Empty() {
		return all
	}
	body := boxOf(solidShare, image.Rect(upper.Min.X-foot/2, all.Min.Y, upper.Max.X+foot/2, all.Max.Y))
	return body.Union(boxOf(faintShare, image.Rect(body.Min.X, all.Min.Y, body.Max.X, body.Max.Y+1)))
}

// inView reports whether a box is large enough to be a figure, and more than a sliver of one.
func inView(box image.Rectangle, picture plane.Bytes) bool {
	if float64(box.Dy()) < shortest*float64(min(picture.W, picture.H)) {
		return false
	}
	atSide := box.Min.X == 0 || box.Max.X == picture.W
	return !atSide || float64(box.Dx()) >= sliver*float64(box.Dy())
}
