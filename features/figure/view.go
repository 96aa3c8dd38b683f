package figure

import (
	"image"
	"math"

	"example.com/kinema/features/plane"
)

const (
	// tileSide spaces the landmarks, in cells. They are spread evenly so that the
	// background outvotes the figure, however much sharper the figure is.
	tileSide = 7
	// quorum is the share of the landmarks that must agree that the camera has moved.
	// It is more than a figure covers.
	quorum = 0.25
	// slight is the change in a landmark's error, in grey levels, that counts as its vote.
	slight = 3
	// gross caps a landmark's error in grey levels, and so the pull of one that the figure hides.
	gross = 24
	// coarsestStep and finestStep bound the search for a view, in cells.
	coarsestStep, finestStep = 2, 0.25
	// farthestStray bounds a view's shift and zoom, as a share of the picture's size.
	farthestStray = 0.25
)

// view is where the camera points, relative to a backdrop: the backdrop is
// enlarged by 1+zoom about its centre, then shifted by x and y cells.
type view struct{ x, y, zoom float32 }

// place returns where a point of the backdrop lies in a picture of the same size.
func (v view) place(x, y float32, picture plane.Bytes) (float32, float32) {
	return x + v.x + v.zoom*(x-float32(picture.W)/2), y + v.y + v.zoom*(y-float32(picture.H)/2)
}

// placeBox returns the part of the picture that shows a rectangle of the backdrop's cells.
func (v view) placeBox(box image.Rectangle, picture plane.Bytes) plane.Rect {
	left, top := v.place(float32(box.Min.X), float32(box.Min.Y), picture)
	right, bottom := v.place(float32(box.Max.X), float32(box.Max.Y), picture)
	left, top = max(left, 0), max(top, 0)
	right, bottom = min(right, float32(picture.W)), min(bottom, float32(picture.H))
	return plane.Rect{X: left, Y: top, W: right - left, H: bottom - top}
}

// lens reads a picture at the places where a view puts the backdrop's cells.
// Its coordinates are in fixed point.
type lens struct {
	picture    plane.Bytes
	x, y, step int // the place of the first cell, and the distance to the next
}

const (
	fractionBits = 12
	fractionMask = 1<<fractionBits - 1
)

func (v view) lens(picture plane.Bytes) lens {
	fixed := func(value float32) int { return int(value * (1 << fractionBits)) }
	x, y := v.place(0.5, 0.5, picture)
	return lens{picture, fixed(x - 0.5), fixed(y - 0.5), fixed(1 + v.zoom)}
}

// look returns the interpolated grey level at a cell, or unseen if the picture does not show it.
func (l *lens) look(cell image.Point, unseen uint8) uint8 {
	x, y, w := l.x+cell.X*l.step, l.y+cell.Y*l.step, l.picture.W
	if x < 0 || y < 0 || x>>fractionBits >= w-1 || y>>fractionBits >= l.picture.H-1 {
		return unseen
	}
	mix := func(a, b, at int) int { return a + ((b-a)*(at&fractionMask)+fractionMask/2)>>fractionBits }
	near := l.picture.Pix[y>>fractionBits*w+x>>fractionBits:]
	return uint8(mix(mix(int(near[0]), int(near[1]), x), mix(int(near[w]), int(near[w+1]), x), y))
}

// landmarksOf returns the cell of most relief in each tile.
func landmarksOf(relief plane.Bytes) []image.Point {
	var landmarks []image.Point
	inner := bounds(relief).Inset(coarsestStep)
	for top := inner.Min.Y; top+tileSide <= inner.Max.Y; top += tileSide {
		for left := inner.Min.X + inner.Dx()%tileSide/2; left+tileSide <= inner.Max.X; left += tileSide {
			best, most := image.Point{}, -1
			for y := top; y < top+tileSide; y++ {
				for x, r := range relief.Row(y)[left : left+tileSide] {
					if int(r) > most {
						best, most = image.Pt(left+x, y), int(r)
					}
				}
			}
			landmarks = append(landmarks, best)
		}
	}
	return landmarks
}

// steady returns the picture as the backdrop's camera would have seen it, and the view
// that it was taken from. The search starts at guess. What the picture does not show
// is filled in from the backdrop.
func (b *backdrop) steady(picture plane.Bytes, guess view) (exposed, view) {
	still := b.expose(picture)
	// A landmark that has left the picture keeps its error, so it favours no view.
	miss := func(through *lens, at image.Point) int {
		i := at.Y*b.W + at.X
		return min(gross, distance(through.look(at, picture.Pix[i]), still.tone[b.Pix[i]]))
	}
	unmoved := view{}.lens(picture)
	needed := int(quorum * float64(len(b.landmarks)))
	doubts := 0
	for _, at := range b.landmarks {
		if miss(&unmoved, at) >= slight+still.noise {
			doubts++
		}
	}
	if doubts <= needed {
		return still, view{}
	}

	found := search(guess, picture, func(v view) (sum int) {
		through := v.lens(picture)
		for _, at := range b.landmarks {
			sum += miss(&through, at)
		}
		return sum
	})
	moved, votes := found.lens(picture), 0
	for _, at := range b.landmarks {
		votes += max(-1, min(1, (miss(&unmoved, at)-miss(&moved, at))/slight))
	}
	if votes <= needed {
		return still, view{}
	}

	steadied := plane.New[uint8](b.W, b.H)
	for y := range b.H {
		row := steadied.Row(y)
		for x, behind := range b.Row(y) {
			row[x] = moved.look(image.Pt(x, y), still.tone[behind])
		}
	}
	return b.expose(steadied), found
}

// search returns a view of locally least cost, by steepest descent in ever smaller steps.
func search(guess view, picture plane.Bytes, cost func(view) int) view {
	best, least := view{}, cost(view{})
	size := float64(max(picture.W, picture.H))
	try := func(v view) {
		if max(math.Hypot(float64(v.x), float64(v.y))/size, math.Abs(float64(v.zoom))) > farthestStray {
			return
		}
		if c := cost(v); c < least {
			best, least = v, c
		}
	}
	try(guess)
	for step := float32(coarsestStep); step >= finestStep; {
		from := best
		for _, s := range [...]float32{-step, step} {
			try(view{from.x + s, from.y, from.zoom})
			try(view{from.x, from.y + s, from.zoom})
			try(view{from.x, from.y, from.zoom + 2*s/float32(size)})
		}
		if best == from {
			step /= 2
		}
	}
	return best
}

// steadyAll returns the pictures as the camera of one of them would have seen them.
func steadyAll(pictures []plane.Bytes, anchor int) []plane.Bytes {
	reference := newBackdrop(pictures[anchor])
	steadied := make([]plane.Bytes, len(pictures))
	steadied[anchor] = pictures[anchor]
	for _, step := range [...]int{-1, 1} {
		var last view
		for i := anchor + step; i >= 0 && i < len(pictures); i += step {
			var picture exposed
			picture, last = reference.steady(pictures[i], last)
			steadied[i] = picture.Bytes
		}
	}
	return steadied
}
