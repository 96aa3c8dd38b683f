package figure

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

// longestGap is the longest time between two given boxes, in seconds, that is
// interpolated: one key frame a second, with room for rounding to whole frames.
const longestGap = 1.1

// ErrBoxes is wrapped by the error with which [Given] refuses boxes that cannot be the clip's.
var ErrBoxes = errors.New("the boxes do not fit the clip")

// Given pairs frames with the user's boxes, which are in source pixels and keyed by
// Frame.Index. Between two boxes up to about a second apart it interpolates, also
// when the stream skips the annotated frames. Elsewhere the figure is not Found.
// A box with no area marks the figure as absent.
//
// The stream ends in [ErrBoxes] on reaching a box that lies wholly outside the picture,
// or after the last frame if every box is for a frame that the clip does not have.
func Given(frames video.Stream, boxes map[int]plane.Rect) Stream {
	return func(yield func(Sighting, error) bool) {
		keys := slices.Sorted(maps.Keys(boxes))
		unreached, count := keys, 0
		for frame, err := range frames {
			for ; err == nil && len(unreached) > 0 && unreached[0] <= frame.Index; unreached = unreached[1:] {
				err = checkBox(boxes[unreached[0]], unreached[0], frame)
			}
			if err != nil {
				yield(Sighting{}, err)
				return
			}
			count = frame.Index + 1
			sighting := Sighting{Frame: frame}
			if box := boxAt(frame, keys, boxes); hasArea(box) {
				sighting.Box, sighting.Found = inImage(box, frame)
			}
			if !yield(sighting, nil) {
				return
			}
		}
		if len(keys) > 0 && !slices.ContainsFunc(keys, func(index int) bool { return index >= 0 && index < count }) {
			yield(Sighting{}, fmt.Errorf("%w: no box falls on any of its %d frames (the first is for frame %d)", ErrBoxes, count, keys[0]))
		}
	}
}

// inImage returns a box of the source in the pixels of the frame's image. It is not in view if a crop leaves all of it out.
func inImage(box plane.Rect, frame video.Frame) (_ plane.Rect, inView bool) {
	shown := frame.Shown()
	box.X, box.Y = box.X-float32(shown.Min.X), box.Y-float32(shown.Min.Y)
	if !overlaps(box, shown.Dx(), shown.Dy()) {
		return plane.Rect{}, false
	}
	return box.Scale(float32(frame.Image.W)/float32(shown.Dx()), float32(frame.Image.H)/float32(shown.Dy())), true
}

func overlaps(box plane.Rect, w, h int) bool {
	return box.X < float32(w) && box.X+box.W > 0 && box.Y < float32(h) && box.Y+box.H > 0
}

// checkBox refuses the box for a frame number if no part of it lies in a picture of frame's size.
func checkBox(box plane.Rect, index int, frame video.Frame) error {
	if overlaps(box, frame.SourceW, frame.SourceH) || !hasArea(box) {
		return nil
	}
	return fmt.Errorf("%w: frame %d's box (x %g, y %g, width %g, height %g) lies outside the %d×%d picture",
		ErrBoxes, index, box.X, box.Y, box.W, box.H, frame.SourceW, frame.SourceH)
}

// boxAt returns the frame's given or interpolated box, or the zero box.
// keys are the indices in boxes, sorted.
func boxAt(frame video.Frame, keys []int, boxes map[int]plane.Rect) plane.Rect {
	next, given := slices.BinarySearch(keys, frame.Index)
	if given {
		return boxes[frame.Index]
	}
	if next == 0 || next == len(keys) {
		return plane.Rect{}
	}
	from, to := boxes[keys[next-1]], boxes[keys[next]]
	gap := keys[next] - keys[next-1]
	// The frames so far give the clip's mean rate.
	seconds := float64(gap) * (frame.Time - frame.First) / float64(frame.Index)
	if seconds > longestGap || !hasArea(from) || !hasArea(to) {
		return plane.Rect{}
	}
	share := float32(frame.Index-keys[next-1]) / float32(gap)
	mix := func(a, b float32) float32 { return a + share*(b-a) }
	return plane.Rect{X: mix(from.X, to.X), Y: mix(from.Y, to.Y), W: mix(from.W, to.W), H: mix(from.H, to.H)}
}

func hasArea(r plane.Rect) bool { return r.W > 0 && r.H > 0 }
