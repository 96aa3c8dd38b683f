// Package sift describes an image by RootSIFT descriptors on a dense grid at several scales,
// for recognising scenes and objects through package encode.
//
// A descriptor is Lowe's 4×4 cells of 8 gradient directions, upright, stored as (y, x, direction).
// Direction k is k eighths of a turn from rightwards towards downwards. Each value is the square
// root of its share of the total (Arandjelović and Zisserman, CVPR 2012), so every descriptor has length 1.
package sift

import (
	"cmp"
	"math"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// Version rises whenever the same image would give other rows.
const Version = 1

// The columns of a row.
const (
	// X and Y are the patch's centre, in 0..1.
	X = iota
	Y
	// Scale is log₂ of the patch's side over the square root of the image's area.
	Scale
	// Descriptor is the first of 128 values.
	Descriptor
	// Width is the length of a row.
	Width = Descriptor + descriptorSize
)

// Options configures dense SIFT, and implements [encode.Features]. A number below 1 means its default.
type Options struct {
	// Side is the short side, in pixels, to which larger images are shrunk as they are read. The default is 256.
	Side int `json:"side,omitempty"`
	// Step is the distance between patches in eighths of their side. The default is 2.
	Step int `json:"step,omitempty"`
	// Scales is the most patch sizes: 11.3 pixels, and each √2 times the last. The default is 7.
	Scales int `json:"scales,omitempty"`
	// KeepSides gives ordinary descriptors. By default a patch whose gradients lean to the left
	// is described as its mirror image, so that what is learnt on one side serves for the other.
	KeepSides bool `json:"keep_sides,omitempty"`
}

func (o Options) complete() Options {
	o.Side, o.Step, o.Scales = cmp.Or(max(o.Side, 0), 256), cmp.Or(max(o.Step, 0), 2), cmp.Or(max(o.Scales, 0), 7)
	return o
}

// Reading shrinks large photographs.
func (o Options) Reading() video.Options { return video.Options{MaxSide: o.complete().Side} }

// Layout describes the rows. Words are counted in a spatial pyramid. Fisher vectors model a patch's
// height and scale along with its look, which leaves room for more Gaussians than a pyramid does.
func (o Options) Layout() encode.Layout {
	// placeWeight gives Scale about the spread of the descriptors' leading principal components.
	const placeWeight = 0.3
	return encode.Layout{Width: Width, X: X, Y: Y, Channels: []encode.Channel{{
		Name: "sift", Offset: Descriptor, Size: descriptorSize,
		Words:  encode.Plan{Size: 1000, Pyramid: []encode.Grid{{Across: 1, Down: 1}, {Across: 2, Down: 2}, {Across: 1, Down: 3}}},
		Fisher: encode.Plan{Size: 512, Extra: []int{Y, Scale}, ExtraWeight: placeWeight, Intra: true},
	}}}
}

// Start returns a describer that emits each frame's rows as it is added: scale by scale from
// the smallest patches, and in reading order within a scale. Any frame that is not of one shade gives rows.
func (o Options) Start(emit func(rows matrix.Dense)) encode.Describer {
	return describer{o.complete(), emit}
}

// InPixels returns all the rows of a frame, with the patch's centre in [X] and [Y] and its side in
// [Scale], all in pixels of the picture as it was before it was shrunk.
func (o Options) InPixels(f video.Frame) matrix.Dense {
	all := matrix.Dense{Cols: Width}
	o.Start(func(rows matrix.Dense) { all.Rows, all.Data = all.Rows+rows.Rows, append(all.Data, rows.Data...) }).Add(f)
	w, h := float64(cmp.Or(f.SourceW, f.Image.W)), float64(cmp.Or(f.SourceH, f.Image.H))
	for _, row := range all.RowViews() {
		row[X], row[Y] = row[X]*float32(w), row[Y]*float32(h)
		row[Scale] = float32(math.Exp2(float64(row[Scale])) * math.Sqrt(w*h))
	}
	return all
}
