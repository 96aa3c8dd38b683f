// Package figure finds the one person in each frame of a clip, so that features
// can be taken from a window that follows them.
//
// [Track] needs no annotation; [Given] uses boxes that the user supplies. Both
// deliver one [Sighting] for each frame, in order.
package figure

import (
	"iter"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

// Version changes whenever the same frames may give other boxes. It is part of cache keys.
const Version = 1

// Sighting is a frame and where the figure is in it.
type Sighting struct {
	video.Frame
	// Box encloses the figure from head to feet, in Image's pixels. It is zero unless Found.
	Box plane.Rect
	// Found is false while no figure is in view.
	Found bool
	// Accompanied is whether [Track] saw a second figure, nearly as plain as the one in Box.
	Accompanied bool
}

// SourceBox returns the box in the clip's own pixels, as [Given] takes it.
func (s Sighting) SourceBox() plane.Rect {
	if !hasArea(s.Box) {
		return plane.Rect{}
	}
	shown := s.Shown()
	box := s.Box.Scale(float32(shown.Dx())/float32(s.Image.W), float32(shown.Dy())/float32(s.Image.H))
	box.X, box.Y = box.X+float32(shown.Min.X), box.Y+float32(shown.Min.Y)
	return box
}

// Stream is a clip's sightings in order. An error ends it.
type Stream = iter.Seq2[Sighting, error]
