package figure

import (
	"maps"
	"slices"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

// longestGap is the longest time between two given boxes, in seconds, that is
// interpolated: one key frame a second, with room for rounding to whole frames.
const longestGap = 1.1

// Given pairs frames with the user's boxes, which are in source pixels and keyed by
// Frame.Index. Between two boxes up to about a second apart it interpolates, also
// when the stream skips the annotated frames. Elsewhere the figure is not Found.
// A box with no area marks the figure as absent.
func Given(frames video.Stream, boxes map[int]plane.Rect) Stream {
	return func(yield func(Sighting, error) bool) {
		keys := slices.Sorted(maps.Keys(boxes))
		for frame, err := range frames {
			if err != nil {
				yield(Sighting{}, err)
				return
			}
			sighting := Sighting{Frame: frame}
			if box := boxAt(frame, keys, boxes); hasArea(box) {
				sighting.Found = true
				sighting.Box = box.Scale(
					float32(frame.Image.W)/float32(frame.SourceW),
					float32(frame.Image.H)/float32(frame.SourceH))
			}
			if !yield(sighting, nil) {
				return
			}
		}
	}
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
	// Index and Time both count from the clip's first frame, so their ratio is its mean rate.
	seconds := float64(gap) * frame.Time / float64(frame.Index)
	if seconds > longestGap || !hasArea(from) || !hasArea(to) {
		return plane.Rect{}
	}
	share := float32(frame.Index-keys[next-1]) / float32(gap)
	mix := func(a, b float32) float32 { return a + share*(b-a) }
	return plane.Rect{X: mix(from.X, to.X), Y: mix(from.Y, to.Y), W: mix(from.W, to.W), H: mix(from.H, to.H)}
}

func hasArea(r plane.Rect) bool { return r.W > 0 && r.H > 0 }
