package efros

import (
	"math"

	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Both normalisations are soft, so that noise stays small and a run still differs from a walk.
const (
	// soft is added to a flow vector's length, in pixels a frame, before dividing by it.
	soft = 1.3
	// restEnergy is added to an image's squared length before dividing by the root.
	restEnergy = 16
)

// blur is light because pooling the window's pixels into cells blurs too.
var blur = plane.Gaussian(0.8)

// A describer turns pairs of frames into motion images, and keeps its working memory between them.
type describer struct {
	cut, pool   plane.Resampler
	filter      plane.Filter
	flow        flow.LucasKanade
	this, other plane.Floats
	channels    [Channels]plane.Floats
	pooled      plane.Floats
}

// describe returns the motion in a window of one frame, measured against one that is some seconds
// later, or earlier if negative. Both are cut at the same place, so that the figure's own travel stays in the flow.
func (d *describer) describe(this, other plane.Bytes, seconds float64, window plane.Rect) matrix.Dense {
	d.cut.Bytes(&d.this, windowW, windowH, this, window)
	d.cut.Bytes(&d.other, windowW, windowH, other, window)
	field := d.flow.Between(d.this, d.other)
	perFrame := float32(1 / (Rate * seconds))
	simd.Affine(field.U.Pix, perFrame, field.U.Pix, 0)
	simd.Affine(field.V.Pix, perFrame, field.V.Pix, 0)

	c := &d.channels
	for i := range c {
		c[i].Resize(windowW, windowH)
	}
	simd.Rectify(c[right].Pix, c[left].Pix, c[down].Pix, c[up].Pix, field.U.Pix, field.V.Pix, soft)
	image := matrix.New(Height*Width, Channels)
	for i := range c {
		d.filter.Apply(&c[i], c[i], blur, blur)
		d.pool.Floats(&d.pooled, Width, Height, c[i], c[i].Bounds())
		for cell, v := range d.pooled.Pix {
			image.Data[cell*Channels+i] = v
		}
	}
	energy := float64(simd.Dot(image.Data, image.Data))
	simd.Affine(image.Data, float32(1/math.Sqrt(energy+restEnergy)), image.Data, 0)
	return image
}
