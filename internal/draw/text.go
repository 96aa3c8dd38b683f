package draw

import (
	"image"
	"image/color"
	"math"
	"sync"
	"unicode"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

const (
	ellipsis = '…'
	// leading is the height of a caption over that of its letters: it leaves room for accents and descenders.
	leading = 1.3
)

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		panic(err) // The font is compiled in.
	}
	return parsed
})

// Text writes one line at the left of an area, as large as the area's height allows, and ends it with an ellipsis if it
// is too long. Nothing in the text has a special meaning, and nothing is painted outside the area. The Go font has Latin,
// Greek and Cyrillic letters; any other shows as an empty box.
func Text(picture draw.Image, area image.Rectangle, text string, ink color.Color) {
	write(picture, area, text, ink, nil)
}

// Caption is Text in black or white on a ground of the given colour, which is only as wide as the text. It returns the
// rectangle that it covered.
func Caption(picture draw.Image, area image.Rectangle, text string, ground color.Color) image.Rectangle {
	return write(picture, area, text, Ink(ground), ground)
}

func write(picture draw.Image, area image.Rectangle, text string, ink, ground color.Color) image.Rectangle {
	if area.Empty() {
		return image.Rectangle{}
	}
	// A face is not safe to share, and is cheap to make. NewFace never fails.
	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(area.Dy()) / leading, DPI: 72})
	margin := area.Dy() / 5
	line := shorten(face, text, fixed.I(area.Dx()-2*margin))
	area.Max.X = min(area.Max.X, area.Min.X+font.MeasureString(face, line).Ceil()+2*margin)
	if ground != nil {
		Fill(picture, area, ground)
	}
	mask := image.NewAlpha(area.Intersect(picture.Bounds()))
	baseline := area.Min.Y + int(math.Round(float64(area.Dy())/leading))
	pen := font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.P(area.Min.X+margin, baseline)}
	pen.DrawString(line)
	draw.DrawMask(picture, mask.Rect, image.NewUniform(ink), image.Point{}, mask, mask.Rect.Min, draw.Over)
	return area
}

// shorten returns as much of a text as fits in a width, on one line.
func shorten(face font.Face, text string, width fixed.Int26_6) string {
	var line []rune
	var used fixed.Int26_6
	dots, _ := face.GlyphAdvance(ellipsis)
	beforeDots := 0
	// macOS spells an accented letter in a file name as two characters, and the font has only the composed one.
	for _, letter := range norm.NFC.String(text) {
		if unicode.IsSpace(letter) {
			letter = ' '
		} else if !unicode.IsGraphic(letter) {
			continue
		}
		advance, _ := face.GlyphAdvance(letter)
		if used += advance; used > width {
			return string(append(line[:beforeDots], ellipsis))
		}
		if line = append(line, letter); used+dots <= width {
			beforeDots = len(line)
		}
	}
	return string(line)
}
