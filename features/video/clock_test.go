package video

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func thin(times []float64, rate float64) (kept []int) {
	clock := thinner{rate: rate, emit: func(f Frame) bool { kept = append(kept, f.Index); return true }}
	for i, t := range times {
		clock.add(Frame{Index: i, Time: t})
	}
	clock.flush()
	return kept
}

func TestThinningEqualsBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		times, step := []float64{0}, 0.0
		for range r.IntN(40) {
			step = 0.001 + r.ExpFloat64()/30
			times = append(times, times[len(times)-1]+step)
		}
		rate := 1 + 60*r.Float64()
		var want []int
		for tick := 0.0; tick/rate <= times[len(times)-1]+step/2; tick++ {
			nearest := 0
			for i, at := range times {
				if math.Abs(at-tick/rate) < math.Abs(times[nearest]-tick/rate) {
					nearest = i
				}
			}
			want = append(want, nearest)
		}
		if got, want := thin(times, rate), slices.Compact(want); !slices.Equal(got, want) {
			t.Fatalf("rate %v, times %v: kept %v, want %v", rate, times, got, want)
		}
	}
}

func TestThinningRegularRates(t *testing.T) {
	for _, c := range []struct {
		fps, rate float64
		want      []int
	}{
		{25, 25, []int{0, 1, 2, 3, 4, 5, 6}},
		{10, 25, []int{0, 1, 2, 3, 4, 5, 6}},
		{50, 25, []int{0, 2, 4, 6}},
		{30, 20, []int{0, 1, 3, 4, 6}},
	} {
		var times []float64
		for i := range 7 {
			times = append(times, float64(i)/c.fps)
		}
		if got := thin(times, c.rate); !slices.Equal(got, c.want) {
			t.Errorf("%v fps at rate %v: kept %v, want %v", c.fps, c.rate, got, c.want)
		}
	}
}

func TestTimelineRepairsTimestamps(t *testing.T) {
	var line timeline
	for i, c := range []struct{ stamp, want float64 }{
		{10, 0}, {10.1, 0.1},
		{10.1, 0.1 + nudge}, {10.2, 0.2}, {10.3, 0.3}, // a repeat does not shift later frames
		{0, 0.4}, {0.2, 0.6}, // the clock restarts
		{math.NaN(), 0.8},
	} {
		if got := line.next(c.stamp); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("frame %d: time %v, want %v", i, got, c.want)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for _, o := range []Options{{MaxSide: -1}, {Rate: -1}, {Rate: math.NaN()}, {Rate: math.Inf(1)}} {
		if o.check() == nil {
			t.Errorf("%+v passes", o)
		}
	}
}
