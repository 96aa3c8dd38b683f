package video

import (
	"image"
	"image/draw"
	"iter"

	"example.com/kinema/features/plane"
)

// Frame is one picture of a clip. The receiver may keep it.
type Frame struct {
	// Index counts the clip's frames from 0, including any that were skipped.
	Index int
	// Time is in seconds as a player shows them, and rises strictly.
	Time float64
	// First is the Time of the clip's first frame. It is 0 unless the sound begins earlier.
	First float64
	// Image is the picture in grey, upright and with square pixels.
	Image plane.Bytes
	// Colour is the same picture in colour, if [Options.Colour] asks for it.
	Colour *image.RGBA
	// SourceW and SourceH are the upright picture's size before it was cropped and scaled to Image.
	SourceW, SourceH int

	crop image.Rectangle // in the source's pixels; empty for all of them
}

// Shown returns the part of the source that Image shows, in the source's pixels.
func (f Frame) Shown() image.Rectangle {
	if f.crop.Empty() {
		return image.Rect(0, 0, f.SourceW, f.SourceH)
	}
	return f.crop
}

// Stream is a clip's frames in order. An error ends it.
type Stream = iter.Seq2[Frame, error]

// paint fills a canvas, whose corner is at the origin, from a picture of its size.
func paint(canvas draw.Image, picture image.Image) {
	from, isGrey := picture.(*image.Gray)
	to, ontoGrey := canvas.(*image.Gray)
	if !isGrey || !ontoGrey {
		draw.Draw(canvas, canvas.Bounds(), picture, picture.Bounds().Min, draw.Src)
		return
	}
	for y := range to.Rect.Dy() { // package draw has no quick way for this
		copy(to.Pix[y*to.Stride:][:to.Rect.Dx()], from.Pix[y*from.Stride:])
	}
}

func inColour(picture image.Image) *image.RGBA {
	colour := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	paint(colour, picture)
	return colour
}
