package trajectory

import (
	"math/rand/v2"
	"testing"
)

func TestTheHomographyIsFoundAmongOutliers(t *testing.T) {
	random, size := rand.New(rand.NewPCG(5, 5)), point{320, 240}
	truth := homography{1.02, 0.01, -3, -0.015, 0.99, 2, 4e-5, -3e-5}
	var matches []match
	for i := range 300 {
		p := point{random.Float32() * size.x, random.Float32() * size.y}
		noise := point{random.Float32() - 0.5, random.Float32() - 0.5}.times(0.3)
		if i%2 == 0 {
			noise = noise.times(100)
		}
		matches = append(matches, match{from: p, to: p.plus(truth.shift(p)).plus(noise)})
	}
	got := new(camera).motion(matches, size)
	for _, p := range []point{{}, size, {x: size.x}} {
		if got.shift(p).minus(truth.shift(p)).length() > 0.15 {
			t.Errorf("%v moves by %v, want %v", p, got.shift(p), truth.shift(p))
		}
	}
	if got := new(camera).motion(matches[:40], size); got != identity {
		t.Errorf("20 inliers gave %v, want the identity", got)
	}
}
