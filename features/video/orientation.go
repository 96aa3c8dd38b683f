package video

import (
	"image"
	"io"

	"github.com/bep/imagemeta"
)

// An orientation says where the pixels of an upright picture are stored: their
// coordinates are swapped, and then counted from the far sides. The zero value is upright.
type orientation struct{ swapped, fromRight, fromBottom bool }

// orientations holds the values of EXIF's tag.
var orientations = map[uint16]orientation{
	2: {fromRight: true},
	3: {fromRight: true, fromBottom: true},
	4: {fromBottom: true},
	5: {swapped: true},
	6: {swapped: true, fromBottom: true},
	7: {swapped: true, fromRight: true, fromBottom: true},
	8: {swapped: true, fromRight: true},
}

// withEXIF lists the formats that can hold the tag, by their names in package image.
var withEXIF = map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP}

// orientationOf reads an image's orientation. Like a viewer, it takes one with no readable tag for upright.
func orientationOf(file io.ReadSeeker, format string) (o orientation) {
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: file, ImageFormat: withEXIF[format], Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ := tag.Value.(uint16)
			o = orientations[value]
			return imagemeta.ErrStopWalking
		},
	})
	return o
}

// swap turns a stored size into the upright one, and back.
func (o orientation) swap(p image.Point) image.Point {
	if o.swapped {
		return image.Pt(p.Y, p.X)
	}
	return p
}

// stored returns where a part of the upright picture lies in a stored one of the given size.
func (o orientation) stored(r image.Rectangle, size image.Point) image.Rectangle {
	r.Min, r.Max = o.swap(r.Min), o.swap(r.Max)
	if o.fromRight {
		r.Min.X, r.Max.X = size.X-r.Max.X, size.X-r.Min.X
	}
	if o.fromBottom {
		r.Min.Y, r.Max.Y = size.Y-r.Max.Y, size.Y-r.Min.Y
	}
	return r
}

// upright returns the pixels of a stored picture, whose rows have no padding, in the order of the upright one.
func (o orientation) upright(pixels []byte, size image.Point) []byte {
	if o == (orientation{}) {
		return pixels
	}
	turned, depth, shown := make([]byte, 0, len(pixels)), len(pixels)/(size.X*size.Y), o.swap(size)
	for y := range shown.Y {
		for x := range shown.X {
			from := o.stored(image.Rect(x, y, x+1, y+1), size).Min
			turned = append(turned, pixels[(from.Y*size.X+from.X)*depth:][:depth]...)
		}
	}
	return turned
}
