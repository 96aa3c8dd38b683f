// Package trajectory describes the motion in a clip with improved dense trajectories
// (Wang and Schmid, ICCV 2013): textured points are followed along the optical flow at several
// scales, the camera's motion is taken out, and each track becomes a row that holds its
// shape and histograms of the gradients (HOG), flow (HOF) and motion boundaries (MBH) round it.
//
// Frames go in and rows come out as a stream, so memory does not grow with a clip's length.
package trajectory

import (
	"cmp"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// Version changes whenever the rows do.
const Version = 1

// Options chooses the rows. The zero value gives those that are best for recognition.
type Options struct {
	// Published gives the papers' rows of 436 values.
	Published bool `json:"published,omitempty"`
	// Uncompensated leaves the camera's motion in the flow.
	Uncompensated bool `json:"uncompensated,omitempty"`
	// Sided tells a movement from its mirror image, for classes such as "left" and "right". The papers' rows always do.
	Sided bool `json:"sided,omitempty"`
	// Frames is the clip's length, for the papers' column of relative time. With 0 that column is 0.
	Frames int `json:"frames,omitempty"`
	// Side is the short side, in pixels, to which larger clips are shrunk. It is at most 240, which is also what a number
	// below 1 means. A model of smaller clips sets it to theirs, since a figure gives other rows at another size.
	Side int `json:"side,omitempty"`
}

// Published returns the papers' setting, for a clip of so many frames.
func Published(compensate bool, frames int) Options {
	return Options{Published: true, Uncompensated: !compensate, Frames: frames}
}

// Reading returns how a clip is to be read.
func (o Options) Reading() video.Options {
	if o.Published {
		return video.Options{MaxSide: publishedSide}
	}
	return video.Options{MaxSide: min(cmp.Or(max(o.Side, 0), usualSide), usualSide), Rate: usualRate}
}

// Layout returns what the columns of a row hold.
func (o Options) Layout() encode.Layout {
	if o.Published {
		return publishedLayout()
	}
	return recognitionLayout()
}

// Start returns a describer for one clip, which hands rows to emit as tracks end.
func (o Options) Start(emit func(rows matrix.Dense)) encode.Describer {
	c := new(clip)
	follow := func(s style) {
		c.describers = append(c.describers, &describer{style: s, compensate: !o.Uncompensated, emit: emit, rows: matrix.Dense{Cols: o.Layout().Width}})
	}
	if o.Published {
		follow(published{frames: o.Frames, compensate: !o.Uncompensated})
		return c
	}
	for _, t := range tempos {
		follow(&recognition{tempo: t, sided: o.Sided})
	}
	return c
}

// addChannel puts a channel at the end of a row.
func addChannel(l *encode.Layout, name string, size int) {
	l.Channels = append(l.Channels, encode.Channel{Name: name, Offset: l.Width, Size: size})
	l.Width += size
}
