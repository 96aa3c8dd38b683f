package figure

import (
	"image"
	"slices"

	"example.com/kinema/features/plane"
)

const (
	// speck is the size, in cells, under which a blob is taken for noise.
	speck = 3
	// verticalGap is the widest gap between two parts of a figure, one above the other,
	// as a share of their joint height. Clothes that match the background leave such gaps.
	verticalGap = 0.3
	// sideGap is the widest gap between two parts side by side, in cells.
	sideGap = 1
)

// blob is a set of cells that differ from a backdrop.
type blob struct {
	cells []image.Point
	box   image.Rectangle
	mass  int // the sum of the cells' differences
}

func (b *blob) add(cell image.Point, difference uint8) {
	b.cells = append(b.cells, cell)
	b.box = b.box.Union(square(cell))
	b.mass += int(difference)
}

func (b *blob) absorb(other blob) {
	b.cells = append(b.cells, other.cells...)
	b.box = b.box.Union(other.box)
	b.mass += other.mass
}

// blobsOf returns the connected sets of cells whose difference is at least the positive level.
func blobsOf(difference plane.Bytes, level int) []blob {
	var blobs []blob
	left := slices.Clone(difference.Pix)
	for start, value := range left {
		if int(value) < level {
			continue
		}
		var b blob
		b.add(image.Pt(start%difference.W, start/difference.W), value)
		left[start] = 0
		for next := 0; next < len(b.cells); next++ { //nolint:intrange // The cells grow in the loop.
			cell := b.cells[next]
			for y := max(cell.Y-1, 0); y < min(cell.Y+2, difference.H); y++ {
				for x := max(cell.X-1, 0); x < min(cell.X+2, difference.W); x++ {
					if i := y*difference.W + x; int(left[i]) >= level {
						b.add(image.Pt(x, y), left[i])
						left[i] = 0
					}
				}
			}
		}
		if len(b.cells) >= speck {
			blobs = append(blobs, b)
		}
	}
	return blobs
}

// assemble joins blobs that lie like the parts of one upright figure, and returns
// the figures, heaviest first. It consumes parts.
func assemble(parts []blob) []blob {
	heaviestFirst := func(a, b blob) int { return b.mass - a.mass }
	slices.SortStableFunc(parts, heaviestFirst)
	var figures []blob
	for len(parts) > 0 {
		figure := parts[0]
		parts = parts[1:]
		for before := -1; before != len(parts); {
			before = len(parts)
			box := figure.box
			parts = slices.DeleteFunc(parts, func(part blob) bool {
				joins := belongs(part, box)
				if joins {
					figure.absorb(part)
				}
				return joins
			})
		}
		figures = append(figures, figure)
	}
	slices.SortStableFunc(figures, heaviestFirst)
	return figures
}

// belongs reports whether a part is near enough to a figure's box to join it.
// A small part must be nearer than a large one, lest specks chain together.
func belongs(part blob, figure image.Rectangle) bool {
	joint := figure.Union(part.box)
	across := joint.Dx() - figure.Dx() - part.box.Dx()
	down := joint.Dy() - figure.Dy() - part.box.Dy()
	return across <= sideGap && down <= min(len(part.cells)/2, int(verticalGap*float64(joint.Dy())))
}

// contrast returns the difference reached by the parts of the blob that stand out well.
func (b blob) contrast(difference plane.Bytes) int {
	var levels histogram
	for _, cell := range b.cells {
		levels.add(difference.Row(cell.Y)[cell.X], 1)
	}
	return levels.quantile(0.9)
}
