package simd

import (
	"math"
	"math/rand/v2"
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
		"PackCells and RootShares": func(a *arena, n int) {
			across, down := a.IntN(20), a.IntN(50)
			starts, count := make([]int, 1+a.IntN(6)), n+1+across+down
			for i := range starts {
				starts[i] = a.IntN(n + 1)
			}
			dst, cells, stride := a.floats(4*Octants), make([]float32, count*PackedCell), a.IntN(40)
			PackCells(cells, a.floats(span(4, 2*len(cells), stride)), stride, 4.1)
			var ninths []float32
			if n%2 == 1 {
				dst, ninths = a.floats(4*(Octants+1)), a.floats(count)
				affineGo(ninths, 1, ninths, 2)
			}
			RootShares(dst, cells, a.IntN(4), ninths, starts, across, down)
		},
	})
}

func TestPackedCellsKeepTheirShares(t *testing.T) {
	const floor = 0.05
	random, got := rand.New(rand.NewPCG(1, 1)), make([]float32, 4*Octants)
	for trial := range 200 {
		bins, cell, histogram := make([]float32, 2*PackedCell), make([]float32, PackedCell), trial%4
		for i := range bins {
			bins[i] = float32(math.Exp2(30*random.Float64() - 10))
		}
		PackCells(cell, bins, 0, floor) // four times the one row
		RootShares(got, cell, histogram, nil, []int{0}, 0, 0)
		bins, total := bins[histogram*Octants:][:Octants], 0.0
		for _, v := range bins {
			total += 4 * float64(4*v+floor)
		}
		for i, root := range got {
			if want := math.Sqrt(float64(4*bins[i%Octants]+floor) / total); math.Abs(float64(root)/want-1) > 1.0/4000 {
				t.Fatalf("bin %d of %v has the root share %v, want %v", i, bins, root, want)
			}
		}
	}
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
