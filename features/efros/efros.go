// Package efros describes a figure's motion in each frame of a clip, after Efros, Berg, Mori and
// Malik (ICCV 2003): optical flow in a window round the figure, as four rectified, blurred channels.
//
// Each step is a stream that holds a few seconds of frames, however long the clip.
package efros

import (
	"context"
	"errors"
	"iter"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// Version changes whenever the same sightings would give other motion images.
const Version = 1

// A motion image is Height × Width × Channels, the last varying fastest.
const (
	Height   = 24
	Width    = 16
	Channels = 4
	Size     = Height * Width * Channels
)

// The channels hold the motion in one direction each.
const (
	right = iota
	left
	down
	up
)

// Rate is the frames a second at which motion is measured. Faster clips lose frames,
// and flow is always scaled to the distance covered in one frame at this rate.
const Rate = 25

// maxSide leaves a figure that is a fifth of the picture's height as many pixels as the window gives it.
const maxSide = 360

// Motion is the motion in one frame.
type Motion struct {
	// Index and Time are those of the [video.Frame].
	Index int
	Time  float64
	// Image has a row for each cell and a column for each direction: right, left, down
	// and up. No value is negative, and its length is below 1. It is empty where no figure is in view.
	Image matrix.Dense
	// Window is what Image describes, as shares of the picture's width and height. It may reach past the edges.
	Window plane.Rect
	// Mirrored is whether [FaceRight] has mirrored Image.
	Mirrored bool
	// Accompanied is that of the [figure.Sighting].
	Accompanied bool
}

// Found reports whether the frame has a figure, and so an image.
func (m Motion) Found() bool { return m.Image.Rows > 0 }

// Stream is a clip's motion, frame by frame. An error ends it.
type Stream = iter.Seq2[Motion, error]

// Reading returns how a clip is to be read at the given rate, 0 being every frame.
func Reading(rate float64) video.Options { return video.Options{MaxSide: maxSide, Rate: rate} }

// Sightings reads a whole clip in one piece, and finds its figure as [Sight] does.
func Sightings(ctx context.Context, path string, rate float64, boxes map[int]plane.Rect) figure.Stream {
	return Sight(video.Frames(ctx, path, Reading(rate)), path, boxes)
}

// Sight finds the figure in the frames of the clip at a path: in the boxes, which are by frame index, or with the tracker
// if there are none. Boxes that do not fit the clip are a fault of the clip: they end the stream with a [*video.Error].
func Sight(frames video.Stream, path string, boxes map[int]plane.Rect) figure.Stream {
	if len(boxes) == 0 {
		return figure.Track(frames)
	}
	return func(yield func(figure.Sighting, error) bool) {
		for s, err := range figure.Given(frames, boxes) {
			if errors.Is(err, figure.ErrBoxes) {
				err = &video.Error{Path: path, Err: err}
			}
			if !yield(s, err) {
				return
			}
		}
	}
}

// Describe yields every frame's motion, measured against the next frame or, for the last, the one
// before. Frames that only repeat a picture are passed over, so each copy of a picture has that
// picture's motion. A lone frame has none. Frames that want refuses are left empty; a nil want takes all.
func Describe(sightings figure.Stream, want func(index int, time float64) bool) Stream {
	return func(yield func(Motion, error) bool) {
		var d describer
		around(stepsOf(sightings), stepTime, statureReach, func(near []step, at int) Motion {
			s := near[at]
			m := Motion{Index: s.Index, Time: s.Time, Accompanied: s.Accompanied}
			if !s.Found || want != nil && !want(s.Index, s.Time) {
				return m
			}
			if other, seconds, ok := partner(near, at); ok {
				w := window(near, at)
				m.Image = d.describe(s.Image, near[other].Image, seconds, w)
				m.Window = w.Scale(1/float32(s.Image.W), 1/float32(s.Image.H))
			}
			return m
		})(yield)
	}
}

// Replay yields motion that was collected earlier.
func Replay(motions []Motion) Stream {
	return func(yield func(Motion, error) bool) {
		for _, m := range motions {
			if !yield(m, nil) {
				return
			}
		}
	}
}
