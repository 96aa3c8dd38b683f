package efros

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
)

// reshoot returns count frames at fps, each a copy of the clip's frame that pick chooses, with fresh noise.
func reshoot(clip synth.Clip, fps float64, count int, noise float64, pick func(i int) int) video.Stream {
	var source []video.Frame
	for frame, err := range clip.Frames() {
		if err != nil {
			panic(err)
		}
		source = append(source, frame)
	}
	return func(yield func(video.Frame, error) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range count {
			frame := source[pick(i)]
			frame.Index, frame.Time, frame.Image.Pix = i, float64(i)/fps, slices.Clone(frame.Image.Pix)
			for j, level := range frame.Image.Pix {
				frame.Image.Pix[j] = uint8(max(0, min(255, math.Round(float64(level)+noise*random.NormFloat64()))))
			}
			if !yield(frame, nil) {
				return
			}
		}
	}
}

func energy(m Motion) (sum float64) {
	for _, v := range m.Image.Data {
		sum += float64(v * v)
	}
	return sum
}

func TestRepeatedFramesHaveTheirPicturesMotion(t *testing.T) {
	for _, action := range []string{"walk", "wave"} {
		for _, c := range []struct{ pictures, frames float64 }{{12.5, 25}, {15, 30}, {24, 30}, {5, 25}} {
			clip := synth.Clip{Action: action, Person: 3, FPS: c.pictures}
			once := motionOf(clip)
			pick := func(i int) int { return int(float64(i) * c.pictures / c.frames) }
			count := int(2 * c.frames)
			repeated := collect(Describe(figure.Track(reshoot(clip, c.frames, count, 1, pick)), nil))
			if len(repeated) != count {
				t.Fatalf("%s, %v: %d motions of %d frames", action, c, len(repeated), count)
			}
			var alike, got, wanted float64
			for i, m := range repeated {
				want := once[pick(i)]
				alike += likeness([]Motion{m}, []Motion{want}) / float64(count)
				got, wanted = got+energy(m), wanted+energy(want)
			}
			if ratio := got / wanted; alike < 0.9 || math.Abs(ratio-1) > 0.1 {
				t.Errorf("%s, %v: likeness %.2f and %.2f times the energy", action, c, alike, ratio)
			}
		}
	}
}

func TestPausesAndTurnsAreNotRepeats(t *testing.T) {
	const stop, resume = 20, 30
	paused := func(i int) int { return min(i, stop) + max(0, i-resume) }
	for _, action := range synth.Actions {
		var steps []step
		for s, err := range stepsOf(figure.Track(reshoot(synth.Clip{Action: action}, Rate, 60, 0, paused))) {
			if err != nil {
				t.Fatal(err)
			}
			steps = append(steps, s)
		}
		for at := range len(steps) - 1 {
			if other, seconds, _ := partner(steps, at); other != at+1 || math.Abs(seconds*Rate-1) > 1e-9 {
				t.Errorf("%s: frame %d is measured against frame %d, over %v s", action, at, other, seconds)
			}
		}
	}
}

func TestBoxesThatDoNotFitAreAFaultOfTheClip(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clip.mp4")
	if err := (synth.Clip{Seconds: 0.2}).Save(t.Context(), path); errors.Is(err, video.ErrNoFFmpeg) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	var last error
	for _, err := range Describe(Sightings(t.Context(), path, Rate, map[int]plane.Rect{900: {W: 9, H: 9}}), nil) {
		last = err
	}
	if fault, ok := errors.AsType[*video.Error](last); !ok || fault.Path != path || !errors.Is(last, figure.ErrBoxes) {
		t.Errorf("the stream ended with %v", last)
	}
}
