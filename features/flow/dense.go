package flow

import "example.com/kinema/features/plane"

// Quality trades accuracy for time.
type Quality int

// The qualities.
const (
	Accurate Quality = iota
	Fast
)

// Dense follows a sequence of images. It keeps its working memory between calls.
// The zero value is ready, for one goroutine at a time.
type Dense struct {
	Quality Quality

	resampler     plane.Resampler
	first, second plane.Floats
	solver        LucasKanade
}

// Next returns the flow from the previous image to this one, at the image's size, valid until the next call.
// It reports false for the first image, and for one whose size differs from the previous one's.
func (d *Dense) Next(image plane.Bytes) (Field, bool) {
	d.first, d.second = d.second, d.first
	d.resampler.Bytes(&d.second, image.W, image.H, image, image.Bounds())
	if d.first.W != image.W || d.first.H != image.H {
		return Field{}, false
	}
	if min(image.W, image.H) < 2 {
		return Field{plane.New[float32](image.W, image.H), plane.New[float32](image.W, image.H)}, true
	}
	return d.solver.Between(d.first, d.second), true
}
