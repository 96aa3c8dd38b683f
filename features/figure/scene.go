package figure

import (
	"image"
	"slices"

	"example.com/kinema/features/plane"
)

const (
	// surroundReach is how far to each side a cell's surroundings extend, as a share of the
	// picture's height. A body narrower than this is outvoted in their median.
	surroundReach = 0.35
	// textureMargin multiplies the median difference of cells from their surroundings.
	textureMargin = 4
	// bodyShare is how far a still body stands out at least, as a share of how far its moving parts do.
	bodyShare = 0.5
	// attachedShare is the share of the movements that must touch a still shape for it to be
	// the mover's body. Somebody who walks past a post touches it only briefly.
	attachedShare = 0.6
	// leastMovement is the size, in cells, of the smallest movement that shows life: a hand.
	leastMovement = 6
)

// emptyScene estimates how the scene in the pictures looks with nobody in it.
// It returns nil if nothing moves.
func emptyScene(pictures []plane.Bytes) *backdrop {
	pictures = steadyAll(pictures, len(pictures)/2)
	if !anythingMoves(pictures) {
		return nil
	}
	median := newBackdrop(medianOverTime(pictures))
	var movements []blob
	var difference plane.Bytes
	for _, picture := range pictures {
		if moved, ok := movement(median, picture, &difference); ok {
			movements = append(movements, moved)
		}
	}
	surround := medianAlongRows(median.Bytes, int(surroundReach*float64(median.H)))
	body := stillBody(median.Bytes, surround, movements)
	if len(body) == 0 {
		return median
	}
	// The rim of a body is a blend of body and background, so it goes too.
	for _, cell := range body {
		patch := image.Rect(-1, -1, 2, 2).Add(cell).Intersect(bounds(surround))
		for y := patch.Min.Y; y < patch.Max.Y; y++ {
			copy(median.Row(y)[patch.Min.X:patch.Max.X], surround.Row(y)[patch.Min.X:])
		}
	}
	return newBackdrop(median.Bytes)
}

// movement returns the main thing by which a picture differs from a backdrop.
func movement(from *backdrop, picture plane.Bytes, scratch *plane.Bytes) (blob, bool) {
	from.subtract(scratch, from.expose(picture))
	for _, moved := range assemble(blobsOf(*scratch, 1)) {
		if len(moved.cells) >= leastMovement {
			return moved, true
		}
	}
	return blob{}, false
}

// anythingMoves reports whether the pictures differ by more than exposure, noise and shake.
// It compares them with the one of most contrast, of which the rest of a fade are dim copies.
func anythingMoves(pictures []plane.Bytes) bool {
	var clearest plane.Bytes
	most := -1
	for _, picture := range pictures {
		if s := spread(picture); s > most {
			clearest, most = picture, s
		}
	}
	reference := newBackdrop(clearest)
	var difference plane.Bytes
	return slices.ContainsFunc(pictures, func(picture plane.Bytes) bool {
		_, moved := movement(reference, picture, &difference)
		return moved
	})
}

// spread returns the sum of the squared differences of a picture's cells from their mean.
func spread(picture plane.Bytes) int {
	var sum, squares int64
	for _, level := range picture.Pix {
		sum += int64(level)
		squares += int64(level) * int64(level)
	}
	return int(squares - sum*sum/int64(len(picture.Pix)))
}

// stillBody returns the cells of the median picture that show somebody who stays on the
// spot: a shape that stands out from its surroundings and that most movements touch.
func stillBody(median, surround plane.Bytes, movements []blob) []image.Point {
	if len(movements) == 0 {
		return nil
	}
	standout := plane.New[uint8](median.W, median.H)
	var levels histogram
	for i := range standout.Pix {
		standout.Pix[i] = uint8(distance(median.Pix[i], surround.Pix[i]))
		levels.add(standout.Pix[i], 1)
	}
	level := max(faintest, textureMargin*levels.quantile(0.5))
	var contrasts histogram
	for _, moved := range movements {
		contrasts.add(uint8(moved.mass/len(moved.cells)), 1)
	}
	level = max(level, int(bodyShare*float64(contrasts.quantile(0.5))))

	for _, shape := range assemble(blobsOf(standout, level)) {
		touches := 0
		for _, moved := range movements {
			if moved.box.Overlaps(shape.box.Inset(-1)) && float64(shape.box.Dy()) >= 0.5*float64(moved.box.Dy()) {
				touches++
			}
		}
		if float64(touches) >= attachedShare*float64(len(movements)) {
			return shape.cells
		}
	}
	return nil
}
