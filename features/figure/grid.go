package figure

import (
	"image"

	"example.com/kinema/features/plane"
)

// gridSide is about how many cells span the stage's short side. A figure half as
// tall as the stage then has limbs of a cell or two. Lengths in cells are thus
// relative to the stage, whatever its resolution.
const gridSide = 72

// grid divides part of a picture into square cells, leaving equal margins on opposite sides.
type grid struct {
	cell   int // a cell's side in pixels
	w, h   int // in cells
	origin image.Point
}

// gridOf returns a grid over part of a picture, with about side cells on its short side.
func gridOf(part image.Rectangle, side int) grid {
	w, h := part.Dx(), part.Dy()
	cell := max(1, (min(w, h)+side/2)/side)
	return grid{cell, w / cell, h / cell, part.Min.Add(image.Pt(w%cell/2, h%cell/2))}
}

// reduce returns the brightness of each cell: the mean of two of its rows, which
// bounds the cost of a large picture.
func (g grid) reduce(picture plane.Bytes) plane.Bytes {
	cells := plane.New[uint8](g.w, g.h)
	const shift = 16 // a fixed-point reciprocal spares a division for each cell
	reciprocal := (1 << shift) / (2 * g.cell)
	for y := range g.h {
		top := g.origin.Y + y*g.cell
		upper := picture.Row(top + g.cell/4)[g.origin.X:]
		lower := picture.Row(top + g.cell - 1 - g.cell/4)[g.origin.X:][:len(upper)]
		row := cells.Row(y)
		for x := range row {
			sum := 0
			for i := x * g.cell; i < (x+1)*g.cell; i++ {
				sum += int(upper[i]) + int(lower[i])
			}
			row[x] = uint8((sum*reciprocal + 1<<(shift-1)) >> shift)
		}
	}
	return cells
}

// pixels returns where a rectangle of cells lies in the picture.
func (g grid) pixels(cells plane.Rect) plane.Rect {
	box := cells.Scale(float32(g.cell), float32(g.cell))
	box.X += float32(g.origin.X)
	box.Y += float32(g.origin.Y)
	return box
}

// area is [grid.pixels] for whole cells.
func (g grid) area(cells image.Rectangle) image.Rectangle {
	return image.Rectangle{cells.Min.Mul(g.cell), cells.Max.Mul(g.cell)}.Add(g.origin)
}

func bounds(p plane.Bytes) image.Rectangle { return image.Rect(0, 0, p.W, p.H) }

// square returns the rectangle of one cell.
func square(cell image.Point) image.Rectangle { return image.Rectangle{cell, cell.Add(image.Pt(1, 1))} }

// distance returns the absolute difference of two grey levels.
func distance(a, b uint8) int {
	d := int(a) - int(b)
	return max(d, -d)
}
