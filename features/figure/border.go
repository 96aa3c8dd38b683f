package figure

import (
	"image"

	"example.com/kinema/features/plane"
)

const (
	// flatness is how far, in grey levels, most of a compressed border strays from its shade.
	flatness = 2
	// leastFill is the share of a framed picture that differs from the border's shade.
	// A figure that moves its limbs before a plain backdrop fills less of its box.
	leastFill = 0.75
	// narrowest is a framed picture's least width over its height: under a phone's screen,
	// and over a person who stands before a plain backdrop.
	narrowest = 0.4
	// leastBorder is the share of a picture under which borders do no harm and are left on.
	leastBorder = 0.05
)

// withinBorders returns the part of some frames of one size that lies within bars or a
// surround of one flat shade. Those would pass for a scene with no texture, noise or shake.
func withinBorders(frames []heldFrame) image.Rectangle {
	middle := frames[len(frames)/2].Image
	whole := bounds(middle)
	// A border on any side covers one of these corners.
	for _, shade := range [...]uint8{middle.Pix[0], middle.Pix[len(middle.Pix)-1]} {
		var inner image.Rectangle
		for _, frame := range frames {
			inner = growOverDetail(inner, frame.Image, shade)
		}
		thin := float64(area(inner)) > (1-leastBorder)*float64(area(whole))
		if thin || float64(inner.Dx()) < narrowest*float64(inner.Dy()) {
			continue
		}
		filled := 0
		for y := inner.Min.Y; y < inner.Max.Y; y++ {
			for _, level := range middle.Row(y)[inner.Min.X:inner.Max.X] {
				if distance(level, shade) > flatness {
					filled++
				}
			}
		}
		if float64(filled) > leastFill*float64(area(inner)) {
			return inner
		}
	}
	return whole
}

// growOverDetail enlarges a box to hold every pixel that differs visibly from a shade.
func growOverDetail(box image.Rectangle, picture plane.Bytes, shade uint8) image.Rectangle {
	for y := range picture.H {
		row := picture.Row(y)
		from, to := 0, len(row)
		for from < to && distance(row[from], shade) <= faintest {
			from++
		}
		for from < to && distance(row[to-1], shade) <= faintest {
			to--
		}
		box = box.Union(image.Rect(from, y, to, y+1))
	}
	return box
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }
