package efros

import (
	"image"
	"iter"
	"math"

	"example.com/kinema/features/figure"
)

// Webcams, CCTV and screen recorders fill their frame rate by repeating pictures, and compression
// makes the copies differ a little. A copy is known by how abruptly the change stops and starts again.
const (
	// longestHold is the longest time, in seconds, for which one picture is taken to be repeated:
	// five pictures a second, with room for rounding to whole frames. A longer hold is real stillness.
	longestHold = 0.25
	// plainCopy is a copy's change, as a share of the changes before and after its picture,
	// under which there is little doubt. Few limbs that turn round between two frames change less.
	plainCopy = 0.04
	// likelyCopy is the same share for footage that is known to repeat pictures. It takes in slow
	// movement, which compression noise nearly drowns.
	likelyCopy = 0.3
	// habit is the share of plain copies that shows footage to repeat pictures. Going from 25
	// to 30 frames a second gives twice as many.
	habit = 0.08
	// comparedRows bounds the cost of comparing two frames of a large figure.
	comparedRows = 64
)

// A step is a sighting and how it differs from the one before.
type step struct {
	figure.Sighting
	change float64
	copied bool // plainly so
}

func stepTime(s step) float64 { return s.Time }

func stepsOf(sightings figure.Stream) iter.Seq2[step, error] {
	changes := func(yield func(step, error) bool) {
		var last figure.Sighting
		for s, err := range sightings {
			if !yield(step{Sighting: s, change: changeBetween(last, s)}, err) {
				return
			}
			last = s
		}
	}
	return around(changes, stepTime, longestHold, func(near []step, at int) step {
		s := near[at]
		first, _ := holdOf(near, at, plainCopy)
		s.copied = first < at
		return s
	})
}

// changeBetween returns the sum of the squared differences between two frames where either has
// its figure, so that a running clock elsewhere does not count. It is infinite if their sizes differ.
func changeBetween(a, b figure.Sighting) float64 {
	if a.Image.W != b.Image.W || a.Image.H != b.Image.H {
		return math.Inf(1)
	}
	pixels := func(s figure.Sighting) image.Rectangle {
		return image.Rect(int(s.Box.X), int(s.Box.Y), int(s.Box.X+s.Box.W), int(s.Box.Y+s.Box.H))
	}
	box := pixels(a).Union(pixels(b)).Intersect(image.Rect(0, 0, a.Image.W, a.Image.H))
	stride, sum := max(1, box.Dy()/comparedRows), 0
	for y := box.Min.Y; y < box.Max.Y; y += stride {
		other := b.Image.Row(y)[box.Min.X:box.Max.X]
		for x, level := range a.Image.Row(y)[box.Min.X:box.Max.X] {
			d := int(level) - int(other[x])
			sum += d * d
		}
	}
	return float64(sum * stride)
}

// holdOf returns the longest run of frames near[first:end] that includes near[at] and shows one
// picture: each change within it is under the given share of the changes into it and out of it.
func holdOf(near []step, at int, share float64) (first, end int) {
	first, end = at, at+1
	for from := at; from >= 0 && near[at].Time-near[from].Time < longestHold; from-- {
		within := 0.0
		for to := from + 2; to <= len(near) && near[min(to, len(near)-1)].Time-near[from].Time <= longestHold; to++ {
			within = max(within, near[to-1].change)
			// A clip's first frame has an infinite change, and its last has none after it.
			edge := near[from].change
			if to < len(near) {
				edge = min(edge, near[to].change)
			}
			if to > at && to-from > end-first && within < share*edge && !math.IsInf(edge, 1) {
				first, end = from, to
			}
		}
	}
	return first, end
}

// repeatsPictures reports whether the footage makes a habit of repeating pictures. A rare copy
// may be a figure that turns round midway between two frames, and is left alone.
func repeatsPictures(near []step) bool {
	copies, seen := 0, 0
	for _, s := range near {
		if s.Found {
			seen++
			if s.copied {
				copies++
			}
		}
	}
	return float64(copies) > habit*float64(seen)
}

// partner returns the frame against which near[at]'s motion is measured, and the seconds from the one's
// picture to the other's. It shows the next picture or, at the clip's end, the one before. A lone frame has none.
func partner(near []step, at int) (other int, seconds float64, ok bool) {
	share := 0.0 // makes every frame a picture of its own
	if repeatsPictures(near) {
		share = likelyCopy
	}
	first, other := holdOf(near, at, share)
	if other == len(near) {
		if first == 0 {
			return 0, 0, false
		}
		other, _ = holdOf(near[:first], first-1, share)
	}
	return other, near[other].Time - near[first].Time, true
}
