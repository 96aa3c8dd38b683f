// Package fragment cuts clips into fragments of ten frames that follow a figure, finds similar fragments, and
// rebuilds one clip from the fragments of others (Antic and Ommer, ICCV 2015, Sec. 3).
//
// [Describe] gives each frame of a clip a picture and a descriptor, both from one window round the figure. A [Library]
// gathers the fragments of many clips, a [Search] finds those nearest to a query, and [Blend] averages their pictures.
package fragment

import (
	"iter"
	"slices"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
)

// Version changes whenever the same sightings would give other frames, or the same frames other matches or blends.
const Version = 1

// Length is the number of frames in a fragment, which is the paper's.
const Length = 10

// Frame is what a fragment needs of one frame of a clip.
type Frame struct {
	// Index and Time are those of the clip's own frame.
	Index int
	Time  float64
	// Window is where the figure is, in shares of the whole frame's width and height. It may reach outside.
	Window plane.Rect
	// Picture shows the window as a JPEG of [Width] × [Height] pixels.
	Picture []byte
	// Descriptor holds the motion, edges and brightness in each cell of a grid over the window.
	Descriptor []float32
}

// Describe yields a [Frame] for each sighting. Where there is no figure, the window goes where the motion is. It does so too
// where the boxes miss the motion, unless they were given by the user. Frames that want refuses have only their index and time; a nil want takes all.
func Describe(sightings figure.Stream, given bool, want func(index int, time float64) bool) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		// Package efros reads ahead, so each sighting waits here for its motion.
		var waiting []figure.Sighting
		noted := func(yield func(figure.Sighting, error) bool) {
			for s, err := range locate(sightings, given) {
				if waiting = append(waiting, s); !yield(s, err) {
					return
				}
			}
		}
		var c cutter
		var d describer
		for m, err := range efros.Describe(noted, want) {
			f := Frame{Index: m.Index, Time: m.Time, Window: m.Window}
			if err == nil && m.Found() {
				picture := c.picture(waiting[0].Frame, m.Window, Width, Height)
				f.Descriptor = d.describe(m.Image, planes(picture)[0])
				f.Picture, err = Encode(picture)
			}
			if !yield(f, err) || err != nil {
				return
			}
			waiting = slices.Delete(waiting, 0, 1)
		}
	}
}
