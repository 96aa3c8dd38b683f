package video

import (
	"image"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"
)

func TestShrinkAgreesWithPackageDraw(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	whole := image.NewGray(image.Rect(0, 0, 100, 100))
	for i := range whole.Pix {
		whole.Pix[i] = uint8(random.Uint32())
	}
	differing, all := 0, 0
	for range 300 {
		part := image.Rect(random.IntN(10), random.IntN(10), 10+random.IntN(90), 10+random.IntN(90))
		want := image.NewGray(image.Rect(0, 0, 1+random.IntN(part.Dx()), 1+random.IntN(part.Dy())))
		area.Scale(want, want.Rect, whole, part, draw.Src, nil)
		for i, got := range shrink(whole.SubImage(part).(*image.Gray), want.Rect.Max) {
			if gap := int(got) - int(want.Pix[i]); gap*gap > 1 {
				t.Fatalf("%v to %v: pixel %d is %d, want %d", part, want.Rect.Max, i, got, want.Pix[i])
			}
			if all++; got != want.Pix[i] {
				differing++
			}
		}
	}
	if differing > all/100 {
		t.Errorf("%d of %d pixels are rounded the other way", differing, all)
	}
}
