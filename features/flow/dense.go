package flow

import "example.com/kinema/features/plane"

// Quality trades accuracy for time.
type Quality int

// The qualities.
const (
	// Accurate solves at the image's full size.
	Accurate Quality = iota
	// Fast solves at half the size and enlarges the result, in a third of the time.
	Fast
)

// Dense follows a sequence of images. It keeps its working memory between calls.
// The zero value is ready, for one goroutine at a time.
type Dense struct {
	Quality Quality

	last          setting
	first, second pyramid
	solver        solver
	field         Field
}

// setting is what must stay the same through a sequence.
type setting struct {
	w, h    int
	quality Quality
}

// Next returns the flow from the previous image to this one, at the image's size. The caller may
// change the field, which is valid until the next call. Next reports false for the first image
// of a sequence, and a change of size or of quality starts a new sequence.
func (d *Dense) Next(image plane.Bytes) (Field, bool) {
	previous := d.last
	d.last = setting{image.W, image.H, d.Quality}
	if image.W == 0 || image.H == 0 {
		return Field{}, false
	}
	finest := 0
	if d.Quality == Fast {
		finest = 1
	}
	d.first, d.second = d.second, d.first
	d.second.build(image, finest)
	if d.last != previous {
		return Field{}, false
	}

	d.solve(finest)
	return d.field, true
}

// solve works down the pyramids as far as level finest, and fills the field.
func (d *Dense) solve(finest int) {
	s, top := &d.solver, len(d.first.levels)-1
	s.start(&d.first.levels[top])
	for i := top; i >= finest; i-- {
		if i < top {
			s.descend(&d.first.levels[i])
		}
		e := shrunkEffort
		if i == 0 {
			e = fullEffort
		}
		s.improve(&d.first.levels[i], &d.second.levels[i], e)
	}
	for c, out := range []*plane.Floats{&d.field.U, &d.field.V} {
		out.Resize(d.last.w, d.last.h)
		if finest > 0 {
			s.enlarge(out.Pix, out.W, out.H, out.W, &s.flow[c])
			continue
		}
		for y := range out.H {
			copy(out.Row(y), s.flow[c].row(y))
		}
	}
}
