package plane_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"example.com/kinema/features/plane"
)

func Example() {
	picture := plane.Bytes{W: 4, H: 2, Pix: []uint8{0, 0, 80, 80, 0, 0, 80, 80}}
	var small plane.Floats
	new(plane.Resampler).Bytes(&small, 2, 1, picture, picture.Bounds())
	fmt.Println(small.Pix)
	// Output: [10 70]
}

func noise(random *rand.Rand) plane.Floats {
	p := plane.New[float32](1+random.IntN(40), 1+random.IntN(40))
	for i := range p.Pix {
		p.Pix[i] = random.Float32()
	}
	return p
}

func at(p plane.Floats, x, y int) float64 {
	return float64(p.Row(min(max(y, 0), p.H-1))[min(max(x, 0), p.W-1)])
}

func TestFilterEqualsDirectSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var filter plane.Filter
	var got plane.Floats
	for range 50 {
		src, across, down := noise(random), []float32{1, 2, -4}, plane.Gaussian(0.5+2*random.Float64())
		filter.Apply(&got, src, across, down)
		for i, v := range got.Pix {
			var want float64
			for dy, wy := range down {
				for dx, wx := range across {
					want += float64(wx*wy) * at(src, i%src.W+dx-1, i/src.W+dy-len(down)/2)
				}
			}
			if math.Abs(want-float64(v)) > 1e-5 {
				t.Fatalf("%d×%d, pixel %d: %v, want %v", src.W, src.H, i, v, want)
			}
		}
	}
}

func TestResamplerEqualsDirectSum(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var resampler plane.Resampler
	var got plane.Floats
	triangle := func(sample, out, size int, start, length float32) float64 {
		step := float64(length) / float64(size)
		return max(0, max(step, 1)-math.Abs(float64(sample)+0.5-float64(start)-(float64(out)+0.5)*step))
	}
	for range 60 {
		src, w, h := noise(random), 4+random.IntN(20), 4+random.IntN(4)
		from := plane.Rect{X: 60*random.Float32() - 20, Y: 60*random.Float32() - 20, W: 40 * random.Float32(), H: 40 * random.Float32()}
		resampler.Floats(&got, w, h, src, from)
		for i, v := range got.Pix {
			var sum, weight float64
			for y := -35; y < 95; y++ {
				for x, wy := -35, triangle(y, i/w, h, from.Y, from.H); x < 95 && wy > 0; x++ {
					k := wy * triangle(x, i%w, w, from.X, from.W)
					sum, weight = sum+k*at(src, x, y), weight+k
				}
			}
			if math.Abs(sum/weight-float64(v)) > 1e-5 {
				t.Fatalf("%v of %d×%d, pixel %d: %v, want %v", from, src.W, src.H, i, v, sum/weight)
			}
		}
	}
}
