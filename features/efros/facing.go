package efros

import (
	"math"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// facingReach is how far before and after a frame, in seconds, the evidence for its direction is summed.
	facingReach = 2.0
	// lopsided weighs motion on the window's right edge against travel to the right.
	lopsided = 2
)

// rightward is a filter that responds to travel to the right and to motion in the right half.
// Mirroring an image turns the response into its negative.
func rightward() []float32 {
	filter := matrix.New(Height*Width, Channels)
	for cell, weights := range filter.RowViews() {
		side := lopsided * (2*float32(cell%Width) + 1 - Width) / Width
		weights[right], weights[left], weights[down], weights[up] = side+1, side-1, side, side
	}
	return filter.Data
}

// FaceRight mirrors the frames in which the figure acts towards the left, so that a clip and
// its mirror image give the same stream. A classifier then needs one template for an
// action, not one for each direction, and knows a direction that it was never shown.
func FaceRight(motions Stream) Stream {
	type leaning struct {
		Motion
		lean float32
	}
	filter := rightward()
	leanings := func(yield func(leaning, error) bool) {
		for m, err := range motions {
			if !yield(leaning{m, simd.Dot(m.Image.Data, filter)}, err) {
				return
			}
		}
	}
	return around(leanings, func(l leaning) float64 { return l.Time }, facingReach, func(near []leaning, at int) Motion {
		m := near[at].Motion
		if !m.Found() {
			return m
		}
		// A figure that has been out of view may come back facing the other way.
		seen, _ := stretch(near, at, func(l leaning) bool { return l.Found() && math.Abs(l.Time-m.Time) <= facingReach })
		var lean float32
		for _, l := range seen {
			lean += l.lean
		}
		if lean < 0 {
			m.Image, m.Mirrored = mirror(m.Image), true
		}
		return m
	})
}

func mirror(image matrix.Dense) matrix.Dense {
	mirrored := matrix.New(image.Rows, image.Cols)
	for cell := range image.Rows {
		from, to := image.Row(cell), mirrored.Row(cell+Width-1-2*(cell%Width))
		to[right], to[left], to[down], to[up] = from[left], from[right], from[down], from[up]
	}
	return mirrored
}
