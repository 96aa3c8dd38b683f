package flow_test

import (
	"fmt"
	"math"
	"testing"

	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
)

// texture renders a pattern, with detail at several scales, moved by (dx, dy).
func texture(w, h int, dx, dy float64) plane.Floats {
	p := plane.New[float32](w, h)
	for i := range p.Pix {
		x, y := float64(i%w)-dx, float64(i/w)-dy
		p.Pix[i] = float32(128 + 45*math.Sin(x/7+1)*math.Cos(y/6) + 35*math.Sin(x/2.3+y/5) + 35*math.Cos(y/2.1-x/6))
	}
	return p
}

func ExampleLucasKanade() {
	field := new(flow.LucasKanade).Between(texture(64, 64, 0, 0), texture(64, 64, 3, -1))
	fmt.Printf("%.0f %.0f\n", field.U.Row(32)[32], field.V.Row(32)[32])
	// Output: 3 -1
}

func TestLucasKanadeRecoversShifts(t *testing.T) {
	var lk flow.LucasKanade
	for _, shift := range [][2]float64{{0, 0}, {0.3, -0.2}, {-1.5, 1}, {5, 0}, {-3, -4}} {
		const w, h, margin = 67, 93, 12
		field := lk.Between(texture(w, h, 0, 0), texture(w, h, shift[0], shift[1]))
		var sum float64
		for y := margin; y < h-margin; y++ {
			for x := margin; x < w-margin; x++ {
				sum += math.Hypot(float64(field.U.Row(y)[x])-shift[0], float64(field.V.Row(y)[x])-shift[1])
			}
		}
		if mean := sum / ((w - 2*margin) * (h - 2*margin)); mean > 0.02+0.2*math.Hypot(shift[0], shift[1]) {
			t.Errorf("shift %v: mean end-point error %.3f", shift, mean)
		}
	}
}

func TestNoTextureMeansNoFlow(t *testing.T) {
	dark, light := plane.New[float32](30, 30), plane.New[float32](30, 30)
	for i := range light.Pix {
		light.Pix[i] = 50
	}
	for _, u := range new(flow.LucasKanade).Between(dark, light).U.Pix {
		if u != 0 {
			t.Fatalf("flow %v between blank images", u)
		}
	}
}
