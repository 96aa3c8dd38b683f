package simd

import (
	"math"
	"testing"
)

func TestTrajectoryLoopsAgree(t *testing.T) {
	agree(t, map[string]func(a *arena, n int){
		"Directions": func(a *arena, n int) {
			blocks, side, stride := 1+n/4, 2+2*a.IntN(2), Octants+a.IntN(9)
			width := blocks * side
			Directions(a.floats(span(blocks, Octants, stride)), stride, a.floats(side*width), a.floats(side*width), width, side, 0.7)
		},
		"SplitShort": func(a *arena, n int) {
			SplitShort(a.floats(n), a.floats(n), a.floats(n), a.floats(n), a.floats(n), 0.7)
		},
		"Unproject": func(a *arena, n int) { Unproject(a.floats(n), a.floats(n), a.floats(n), 0.7, a.scaled(8, 0.3)) },
		"RootShares": func(a *arena, n int) {
			bins, across, down := Octants+n%2, a.IntN(20), a.IntN(50)
			starts := make([]int, 1+a.IntN(6))
			for i := range starts {
				starts[i] = a.IntN(n + 1)
			}
			RootShares(a.floats(4*bins), a.floats(n+across+down+bins), starts, across, down, 1.5)
		},
	})
}

func TestDirectionsAddUpToTheVector(t *testing.T) {
	for degrees := 0.0; degrees < 360; degrees += 7 {
		y, x := math.Sincos(degrees * math.Pi / 180)
		bins := make([]float32, Octants)
		Directions(bins, Octants, []float32{float32(x), 0, 0, 0}, []float32{float32(y), 0, 0, 0}, 2, 2, 1)
		for k, length := range bins {
			sin, cos := math.Sincos(float64(k) * math.Pi / 4)
			x, y = x-cos*float64(length), y-sin*float64(length)
			if apart := math.Abs(math.Remainder(degrees-45*float64(k), 360)); apart > 45 && length != 0 {
				t.Errorf("%v° put %v in bin %d", degrees, length, k)
			}
		}
		if math.Hypot(x, y) > 1e-6 {
			t.Errorf("%v°: bins %v leave (%v, %v)", degrees, bins, x, y)
		}
	}
}
