package video

import (
	"image"
	"math"

	"golang.org/x/image/draw"
)

// area averages the pixels that each new pixel covers, as video frames are shrunk.
// Its support is just over a half so that a pixel on the border counts on both sides.
var area = &draw.Kernel{Support: 0.5001, At: func(float64) float64 { return 1 }}

// shrink returns the pixels of a grey picture at a size that is no larger. They are
// those that [area] gives, but for rounding, in a tenth of its time and no memory to speak of.
func shrink(picture *image.Gray, size image.Point) []uint8 {
	w, h := picture.Rect.Dx(), picture.Rect.Dy()
	pixels := make([]uint8, size.X*size.Y)
	if size == picture.Rect.Size() {
		paint(&image.Gray{Pix: pixels, Stride: w, Rect: image.Rectangle{Max: size}}, picture)
		return pixels
	}
	columns, sums := covered(w, size.X), make([]uint64, w)
	for y, rows := range covered(h, size.Y) {
		clear(sums)
		for row := rows[0]; row < rows[1]; row++ {
			for x, level := range picture.Pix[row*picture.Stride:][:len(sums)] {
				sums[x] += uint64(level)
			}
		}
		for x, span := range columns {
			var sum uint64
			for _, s := range sums[span[0]:span[1]] {
				sum += s
			}
			// Package draw rounds to 16 bits, and keeps the upper 8.
			count := uint64((rows[1] - rows[0]) * (span[1] - span[0]))
			pixels[y*size.X+x] = uint8((sum*0x101 + count/2) / count >> 8)
		}
	}
	return pixels
}

// covered returns, for each new pixel along a side, the first old one whose centre it covers and the one after the last.
func covered(from, to int) [][2]int {
	spans, scale := make([][2]int, to), float64(from)/float64(to)
	for i := range spans {
		centre, reach := (float64(i)+0.5)*scale-0.5, area.Support*scale
		spans[i] = [2]int{max(int(math.Floor(centre-reach))+1, 0), min(int(math.Ceil(centre+reach)), from)}
	}
	return spans
}
