package figure

import (
	"image"
	"slices"

	"example.com/kinema/features/plane"
)

const (
	// leastMovement is the size, in cells, of the smallest movement that shows life: a hand.
	leastMovement = 6
	// minorShare is the mass, as a share of the main movement's, under which another is ignored.
	minorShare = 0.25
	// armSpan is how far apart, in cells, two movements may be and still be one person's.
	armSpan = gridSide / 3
)

// survey is what some pictures of one shot show. It is zero if nothing moves.
type survey struct {
	scene     *backdrop       // how the scene looks with nobody in it
	movements []blob          // one for each picture that has any
	body      image.Rectangle // somebody who stays on the spot, limbs included; empty if nobody does
}

func surveyOf(pictures []plane.Bytes) survey {
	pictures = steadyAll(pictures, len(pictures)/2)
	if !anythingMoves(pictures) {
		return survey{}
	}
	median := newBackdrop(medianOverTime(pictures))
	var movements []blob
	var difference plane.Bytes
	for _, picture := range pictures {
		if moved, ok := movement(median, picture, &difference); ok {
			movements = append(movements, moved)
		}
	}
	body := eraseStillBody(median.Bytes, movements)
	if !body.Empty() {
		median = newBackdrop(median.Bytes)
	}
	return survey{median, movements, body}
}

// movement returns the main things by which a picture differs from a backdrop, as one blob.
func movement(from *backdrop, picture plane.Bytes, scratch *plane.Bytes) (blob, bool) {
	from.subtract(scratch, from.expose(picture))
	parts := slices.DeleteFunc(assemble(blobsOf(*scratch, 1)), func(part blob) bool {
		// An edge that the camera has nudged leaves a line one cell thick.
		return len(part.cells) < leastMovement || min(part.box.Dx(), part.box.Dy()) == 1
	})
	if len(parts) == 0 {
		return blob{}, false
	}
	main, all := parts[0], parts[0]
	for _, part := range parts[1:] {
		if part.box.Overlaps(main.box.Inset(-armSpan)) && float64(part.mass) >= minorShare*float64(main.mass) {
			all.absorb(part)
		}
	}
	return all, true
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
