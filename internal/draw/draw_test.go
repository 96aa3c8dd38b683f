package draw

import (
	"bytes"
	"image"
	"image/color"
	"strings"
	"testing"
)

func painted(picture *image.RGBA) (bounds image.Rectangle, pixels int) {
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			if picture.RGBAAt(x, y).A != 0 {
				bounds, pixels = bounds.Union(image.Rect(x, y, x+1, y+1)), pixels+1
			}
		}
	}
	return bounds, pixels
}

func written(text string) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, 120, 40))
	Text(picture, image.Rect(10, 10, 110, 26), text, color.White)
	return picture
}

func TestBoxPaintsItsOutlineOnly(t *testing.T) {
	picture, box := image.NewRGBA(image.Rect(0, 0, 30, 30)), image.Rect(5, 6, 15, 26)
	Box(picture, box, 2, Colour(0))
	if bounds, pixels := painted(picture); bounds != box || pixels != 10*20-6*16 {
		t.Errorf("painted %d pixels in %v", pixels, bounds)
	}
}

func TestEveryCharacterIsText(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"", "a", "%", "%d", "%{pts}", "<b>", "'", `"`, `\n`, "é", "ж", "走"} {
		pixels := string(written(text).Pix)
		if other, ok := seen[pixels]; ok {
			t.Errorf("%q looks like %q", text, other)
		}
		seen[pixels] = text
	}
	for text, same := range map[string]string{
		"e\u0301": "é", "a\nb": "a b", "a\x00\u202eb": "ab", strings.Repeat("w", 1e5): strings.Repeat("w", 30),
	} {
		if !bytes.Equal(written(text).Pix, written(same).Pix) {
			t.Errorf("%.20q does not look like %q", text, same)
		}
	}
}

func FuzzCaptionStaysInItsArea(f *testing.F) {
	f.Add("wave", uint8(60), uint8(14))
	f.Add("<script>\xff%s\n走"+strings.Repeat("Å", 99), uint8(50), uint8(20))
	f.Add("j", uint8(1), uint8(1))
	f.Fuzz(func(t *testing.T, text string, width, height uint8) {
		picture, area := image.NewRGBA(image.Rect(0, 0, 300, 300)), image.Rect(9, 9, 9+int(width), 9+int(height))
		covered := Caption(picture, area, text, Colour(len(text)))
		if bounds, _ := painted(picture); !bounds.Eq(covered) || !covered.In(area) {
			t.Errorf("painted %v, returned %v, allowed %v", bounds, covered, area)
		}
	})
}
