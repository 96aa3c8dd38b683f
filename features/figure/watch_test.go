package figure_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
)

func TestWatchFindsCutsAndStillnessBeforeAnError(t *testing.T) {
	// Frames 0 to 49 are one shot, which freezes at 24, and 50 to 99 another.
	broken, random := errors.New("broken"), rand.New(rand.NewPCG(1, 2))
	frames := func(yield func(video.Frame, error) bool) {
		var shown video.Frame
		for shot := range 2 {
			for f := range (synth.Clip{Action: "walk", Person: shot}).Frames() {
				if shot == 1 || f.Index < 25 {
					shown = f
				}
				shown.Index, shown.Time = 50*shot+f.Index, 2*float64(shot)+f.Time
				noisy := shown
				noisy.Image.Pix = slices.Clone(shown.Image.Pix)
				for i, level := range noisy.Image.Pix {
					noisy.Image.Pix[i] = uint8(min(max(float64(level)+4*random.NormFloat64(), 0), 255))
				}
				yield(noisy, nil)
			}
		}
		yield(video.Frame{}, broken)
	}
	var cuts, still []int
	var last error
	seen := 0
	for w, err := range figure.Watch(frames, func(f video.Frame) video.Frame { return f }) {
		if last = err; err != nil {
			break
		}
		if w.BeforeCut {
			cuts = append(cuts, w.Item.Index)
		}
		if seen++; w.Still {
			still = append(still, w.Item.Index)
		}
	}
	if seen != 100 || !errors.Is(last, broken) || !slices.Equal(cuts, []int{49}) || len(still) != 26 || still[0] != 24 || still[25] != 49 {
		t.Errorf("%d frames, then %v; cuts after %v; still %v", seen, last, cuts, still)
	}
}
