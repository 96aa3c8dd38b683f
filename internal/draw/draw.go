// Package draw annotates pictures with text and boxes, in colours that colour-blind people can tell apart. Whatever
// falls outside a picture is cut off. Every function may be called from several goroutines, on different pictures.
package draw

import (
	"image"
	"image/color"

	"golang.org/x/image/draw"
)

// palette is Okabe and Ito's seven colours, then five of Paul Tol's that differ from them in lightness. No palette of more
// than about eight is plain to every eye, so a caller with more labels also writes each label's name or number.
var palette = [...]color.RGBA{
	{0xe6, 0x9f, 0x00, 0xff}, // orange
	{0x56, 0xb4, 0xe9, 0xff}, // sky blue
	{0x00, 0x9e, 0x73, 0xff}, // bluish green
	{0xf0, 0xe4, 0x42, 0xff}, // yellow
	{0x00, 0x72, 0xb2, 0xff}, // blue
	{0xd5, 0x5e, 0x00, 0xff}, // vermilion
	{0xcc, 0x79, 0xa7, 0xff}, // reddish purple
	{0xff, 0xff, 0xff, 0xff}, // white
	{0x33, 0x22, 0x88, 0xff}, // indigo
	{0x88, 0x22, 0x55, 0xff}, // wine
	{0xbb, 0xee, 0xcc, 0xff}, // mint
	{0x44, 0x44, 0x11, 0xff}, // dark olive
}

// Colour returns the colour of a label, counted from 0. The colours repeat after twelve.
func Colour(label int) color.RGBA { return palette[uint(label)%uint(len(palette))] }

// Ink returns black or white, whichever is easier to read on a ground.
func Ink(ground color.Color) color.Color {
	// Black and white contrast equally with a grey of this level, by the formula of the accessibility guidelines (WCAG).
	const even = 118
	if color.GrayModel.Convert(ground).(color.Gray).Y < even {
		return color.White
	}
	return color.Black
}

// Fill paints a rectangle. A translucent colour tints what is there.
func Fill(picture draw.Image, area image.Rectangle, colour color.Color) {
	draw.Draw(picture, area, image.NewUniform(colour), image.Point{}, draw.Over)
}

// Box paints the outline of a rectangle, on its inside and of a thickness in pixels.
func Box(picture draw.Image, box image.Rectangle, thickness int, colour color.Color) {
	inner := box.Inset(thickness)
	Fill(picture, image.Rect(box.Min.X, box.Min.Y, box.Max.X, inner.Min.Y), colour)
	Fill(picture, image.Rect(box.Min.X, inner.Max.Y, box.Max.X, box.Max.Y), colour)
	Fill(picture, image.Rect(box.Min.X, inner.Min.Y, inner.Min.X, inner.Max.Y), colour)
	Fill(picture, image.Rect(inner.Max.X, inner.Min.Y, box.Max.X, inner.Max.Y), colour)
}

// Paste scales the part from of a source to fill the part to of a picture.
func Paste(picture draw.Image, to image.Rectangle, source image.Image, from image.Rectangle) {
	draw.BiLinear.Scale(picture, to, source, from, draw.Src, nil)
}
