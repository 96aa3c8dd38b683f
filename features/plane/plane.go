// Package plane holds the one image type that Kinema uses, and the filters on it.
//
// A plane is a view: copying it shares the pixels. A function that takes a dst
// resizes it, reusing its memory where it can, and dst must not share pixels
// with any other argument unless the function says so.
//
// Pixel (x, y) covers the square from (x, y) to (x+1, y+1).
package plane

// Of is a single-channel image, stored row by row with no padding.
type Of[T uint8 | float32] struct {
	W, H int
	Pix  []T
}

// Bytes is a plane as a decoder delivers it: 0 is black and 255 is white.
type Bytes = Of[uint8]

// Floats is a plane to compute on.
type Floats = Of[float32]

// New returns a plane of zeros.
func New[T uint8 | float32](w, h int) Of[T] {
	return Of[T]{W: w, H: h, Pix: make([]T, w*h)}
}

// Row returns the pixels of row y.
func (p Of[T]) Row(y int) []T { return p.Pix[y*p.W : (y+1)*p.W] }

// Resize sets the plane's size. The pixels' values are unspecified afterwards.
func (p *Of[T]) Resize(w, h int) {
	if cap(p.Pix) < w*h {
		p.Pix = make([]T, w*h)
	}
	p.W, p.H, p.Pix = w, h, p.Pix[:w*h]
}

// Rect is a rectangle in pixels, which need not be whole: its top left corner and its size.
type Rect struct {
	X, Y, W, H float32
}

// Centre returns the middle of the rectangle.
func (r Rect) Centre() (x, y float32) { return r.X + r.W/2, r.Y + r.H/2 }

// Contains reports whether the point lies in the rectangle or on its edge.
func (r Rect) Contains(x, y float32) bool {
	return x >= r.X && x <= r.X+r.W && y >= r.Y && y <= r.Y+r.H
}

// Scale returns the rectangle as it lies in an image stretched by sx and sy.
func (r Rect) Scale(sx, sy float32) Rect { return Rect{r.X * sx, r.Y * sy, r.W * sx, r.H * sy} }
