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
	// picture's side cuts off is not yet in view. One leg does not tell the height,
	// which is taken to be at least half the picture's.
	sliver = 0.15
	// loyalty multiplies the mass of the figure that overlaps the last one found.
	loyalty = 3
	// companionShare is the least mass of a second figure, as a share of the first's. A stray shadow or hand has less.
	companionShare = 0.4
	// solidShare is the share of a figure's contrast that soft shadows stay under.
	solidShare = 0.4
	// faintShare is the share of its contrast that counts above the feet, where no shadow falls.
	faintShare = 0.25
	// footShare is the share of a figure's height that its shins and ground shadow take up.
	footShare = 0.28
	// strideShare is how far the feet may reach beyond the rest, as a share of the height.
	strideShare = 0.15
	// sharper is how many times sharper than in the empty scene a figure's outline is.
	sharper = 1.5
)

// locator finds the figure in the successive pictures of a shot.
type locator struct {
	view       view
	last       image.Rectangle
	difference plane.Bytes
}

// locate returns the figure's box in cells, which has no area if there is no figure, and whether it has company.
func (l *locator) locate(picture plane.Bytes, scene *backdrop) (box plane.Rect, accompanied bool) {
	steadied, seenFrom := scene.steady(picture, l.view)
	picture, l.view = steadied.Bytes, seenFrom
	scene.subtract(&l.difference, steadied)
	parts := slices.DeleteFunc(blobsOf(l.difference, 1), func(part blob) bool {
		return !l.isPresent(part, picture, scene.Bytes)
	})
	var best blob
	bestScore, figures := 0, assemble(parts)
	for _, figure := range figures {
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
	accompanied = len(figures) > 1 && float64(figures[1].mass) >= companionShare*float64(figures[0].mass)
	return l.view.placeBox(l.last, picture), accompanied
}

// isPresent reports whether a blob's outline is sharper in the picture than in the scene.
// If not, the blob is where something used to be, or an edge that the camera has shifted.
func (l *locator) isPresent(part blob, picture, scene plane.Bytes) bool {
	// A soft shadow round the blob would hide its outline.
	faint := uint8(faintShare * float64(part.contrast(l.difference)))
	var now, before int
	for _, cell := range part.cells {
		inside := cell.Y*picture.W + cell.X
		if l.difference.Pix[inside] <= faint {
			continue
		}
		for _, step := range [...]image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
			outside := inside + step.Y*picture.W + step.X
			if cell.Add(step).In(bounds(picture)) && l.difference.Pix[outside] <= faint {
				now += distance(picture.Pix[inside], picture.Pix[outside])
				before += distance(scene.Pix[inside], scene.Pix[outside])
			}
		}
	}
	return float64(now) > sharper*float64(before)
}

// withoutShadow returns the box of the body in a blob.
func (l *locator) withoutShadow(figure blob) image.Rectangle {
	contrast := float64(figure.contrast(l.difference))
	boxOf := func(share float64, within image.Rectangle) image.Rectangle {
		var box image.Rectangle
		for _, cell := range figure.cells {
			if cell.In(within) && float64(l.difference.Row(cell.Y)[cell.X]) >= share*contrast {
				box = box.Union(square(cell))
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
	stride := int(strideShare * float64(all.Dy()))
	body := boxOf(solidShare, image.Rect(upper.Min.X-stride, all.Min.Y, upper.Max.X+stride, all.Max.Y))
	return body.Union(boxOf(faintShare, image.Rect(body.Min.X, all.Min.Y, body.Max.X, body.Max.Y+1)))
}

// inView reports whether a box is large enough to be a figure, and more than a sliver of one.
func inView(box image.Rectangle, picture plane.Bytes) bool {
	if float64(box.Dy()) < shortest*float64(min(picture.W, picture.H)) {
		return false
	}
	atSide := box.Min.X <= reliefReach || box.Max.X >= picture.W-reliefReach
	return !atSide || float64(box.Dx()) >= sliver*float64(max(box.Dy(), picture.H/2))
}
