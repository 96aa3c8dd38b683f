package flow_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
)

var qualities = map[string]flow.Quality{"accurate": flow.Accurate, "fast": flow.Fast}

// A pattern gives the grey level at any point.
type pattern func(x, y float64) float64

// clouds returns a random pattern, with detail from 3 to 96 pixels across, that does not repeat within a test's image.
func clouds(seed uint64) pattern {
	const side = 256
	random, lattice := rand.New(rand.NewPCG(seed, 0)), make([]float64, side*side)
	for i := range lattice {
		lattice[i] = random.Float64() - 0.5
	}
	at := func(x, y int) float64 { return lattice[(y&(side-1))*side+x&(side-1)] }
	mix := func(a, b, t float64) float64 { return a + (b-a)*t*t*(3-2*t) }
	return func(x, y float64) float64 {
		grey := 110.0
		for size := 3.0; size <= 96; size *= 2 {
			i, fx := math.Modf(x/size + 7*size)
			j, fy := math.Modf(y/size + 7*size)
			col, row := int(i), int(j)
			grey += 45 * mix(mix(at(col, row), at(col+1, row), fx), mix(at(col, row+1), at(col+1, row+1), fx), fy)
		}
		return grey
	}
}

func (p pattern) moved(dx, dy float64) pattern {
	return func(x, y float64) float64 { return p(x-dx, y-dy) }
}

func (p pattern) render(w, h int) plane.Bytes {
	image := plane.New[uint8](w, h)
	for i := range image.Pix {
		image.Pix[i] = uint8(min(max(p(float64(i%w), float64(i/w))+0.5, 0), 255))
	}
	return image
}

func between(d *flow.Dense, first, second plane.Bytes) flow.Field {
	d.Next(first)
	field, _ := d.Next(second)
	return field
}

func noise(w, h int, seed uint64) plane.Bytes {
	random := rand.New(rand.NewPCG(seed, 1))
	return pattern(func(_, _ float64) float64 { return 255 * random.Float64() }).render(w, h)
}

func ExampleDense() {
	dense := flow.Dense{Quality: flow.Fast}
	for frame := range 3 {
		image := clouds(1).moved(3*float64(frame), -float64(frame)).render(96, 64)
		if field, ok := dense.Next(image); ok {
			fmt.Printf("%.0f %.0f\n", field.U.Row(32)[48], field.V.Row(32)[48])
		}
	}
	// Output:
	// 3 -1
	// 3 -1
}

func TestDenseRecoversKnownMotion(t *testing.T) {
	const w, h = 241, 179
	ground, figure, random := clouds(1), clouds(2), rand.New(rand.NewPCG(3, 0))
	noisy := func(p pattern) pattern {
		return func(x, y float64) float64 { return p(x, y) + 5*random.NormFloat64() }
	}
	// A limb 10 pixels wide moves by (4, 2) while the ground moves by (-2, 0).
	onLimb := func(x, y float64) bool { return x >= 100 && x < 110 && y >= 40 && y < 140 }
	scene := func(time float64) pattern {
		return func(x, y float64) float64 {
			if onLimb(x-4*time, y-2*time) {
				return figure(x-4*time, y-2*time) + 40
			}
			return ground(x+2*time, y)
		}
	}
	// A truth gives the flow at a pixel, and whether the pixel is scored.
	type truth func(x, y float64) (u, v float64, scored bool)
	shift := func(u, v float64) truth {
		return func(_, _ float64) (float64, float64, bool) { return u, v, true }
	}
	for _, c := range []struct {
		name           string
		first, second  pattern
		truth          truth
		accurate, fast float64 // the most mean end-point error allowed
	}{
		{"a fraction of a pixel", ground, ground.moved(0.3, -0.6), shift(0.3, -0.6), 0.05, 0.12},
		{"20 pixels", ground, ground.moved(-16, 12), shift(-16, 12), 0.05, 0.1},
		{"zoom", ground, func(x, y float64) float64 { return ground(x/1.04, y/1.04) },
			func(x, y float64) (float64, float64, bool) { return 0.04 * x, 0.04 * y, true }, 0.1, 0.2},
		{"lighting", ground, func(x, y float64) float64 { return 1.2*ground(x-2.5, y) + x/10 - 10 }, shift(2.5, 0), 0.05, 0.1},
		{"noise", noisy(ground), noisy(ground.moved(1.5, 3)), shift(1.5, 3), 0.2, 0.15},
		{"on a limb", scene(0), scene(1), func(x, y float64) (float64, float64, bool) { return 4, 2, onLimb(x, y) }, 0.7, 1.3},
		{"round a limb", scene(0), scene(1), func(x, y float64) (float64, float64, bool) { return -2, 0, !onLimb(x, y) }, 0.12, 0.15},
	} {
		first, second := c.first.render(w, h), c.second.render(w, h)
		for name, quality := range qualities {
			field := between(&flow.Dense{Quality: quality}, first, second)
			var sum, count float64
			for i := range w * h {
				if u, v, scored := c.truth(float64(i%w), float64(i/w)); scored {
					sum += math.Hypot(float64(field.U.Pix[i])-u, float64(field.V.Pix[i])-v)
					count++
				}
			}
			limit := map[flow.Quality]float64{flow.Accurate: c.accurate, flow.Fast: c.fast}[quality]
			if mean := sum / count; !(mean <= limit) {
				t.Errorf("%s, %s: mean end-point error %.3f, want at most %v", c.name, name, mean, limit)
			}
		}
	}
}

// The working memory holds whatever earlier images left in it, and none of that may reach a result.
func TestDenseIsFiniteAndForgetsEarlierImagesAtAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	sizes := [][2]int{{130, 110}, {1, 1}, {1, 70}, {70, 1}, {2, 2}, {1500, 3}, {8, 12}, {24, 24}, {25, 23}}
	for range 60 {
		sizes = append(sizes, [2]int{1 + random.IntN(90), 1 + random.IntN(70)})
	}
	for name, quality := range qualities {
		used := &flow.Dense{Quality: quality}
		for _, size := range sizes {
			w, h := size[0], size[1]
			first, second := noise(w, h, random.Uint64()), noise(w, h, random.Uint64())
			got, want := between(used, first, second), between(&flow.Dense{Quality: quality}, first, second)
			if got.U.W != w || got.V.H != h || !slices.Equal(got.U.Pix, want.U.Pix) || !slices.Equal(got.V.Pix, want.V.Pix) {
				t.Fatalf("%s, %d×%d: a used Dense differs from a new one", name, w, h)
			}
			for _, value := range slices.Concat(got.U.Pix, got.V.Pix) {
				if !(math.Abs(float64(value)) <= float64(w+h)) {
					t.Fatalf("%s, %d×%d: flow of %v", name, w, h, value)
				}
			}
		}
	}
}

func TestDenseGivesZerosWhereNothingMoves(t *testing.T) {
	blank := func(grey float64) plane.Bytes {
		return pattern(func(_, _ float64) float64 { return grey }).render(75, 50)
	}
	for name, quality := range qualities {
		for i, pair := range [][2]plane.Bytes{{blank(0), blank(0)}, {blank(13), blank(255)}, {noise(75, 50, 1), noise(75, 50, 1)}} {
			field := between(&flow.Dense{Quality: quality}, pair[0], pair[1])
			if all := slices.Concat(field.U.Pix, field.V.Pix); slices.Min(all) != 0 || slices.Max(all) != 0 {
				t.Errorf("%s, pair %d: flow from %v to %v", name, i, slices.Min(all), slices.Max(all))
			}
		}
	}
}

func TestDenseStartsAgainWhenSizeOrQualityChanges(t *testing.T) {
	var d flow.Dense
	for i, step := range []struct {
		side    int
		quality flow.Quality
		want    bool
	}{
		{20, flow.Fast, false}, {20, flow.Fast, true}, {30, flow.Fast, false}, {30, flow.Accurate, false},
		{30, flow.Accurate, true}, {0, flow.Accurate, false}, {0, flow.Accurate, false}, {30, flow.Accurate, false},
	} {
		d.Quality = step.quality
		if _, ok := d.Next(noise(step.side, step.side, 1)); ok != step.want {
			t.Errorf("image %d: got %v", i, ok)
		}
	}
}

func TestDenseDoesNotAllocateOnceWarm(t *testing.T) {
	first, second := noise(64, 48, 1), noise(64, 48, 2)
	for name, quality := range qualities {
		d := &flow.Dense{Quality: quality}
		between(d, first, second)
		if n := testing.AllocsPerRun(3, func() { between(d, first, second) }); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkDense(b *testing.B) {
	images := []plane.Bytes{clouds(1).render(320, 240), clouds(1).moved(2.5, 1).render(320, 240)}
	for name, quality := range qualities {
		b.Run(name, func(b *testing.B) {
			d := flow.Dense{Quality: quality}
			for i := 0; b.Loop(); i++ {
				d.Next(images[i%2])
			}
		})
	}
}
