package figure_test

import (
	"errors"
	"iter"
	"math/rand/v2"
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
)

func collect[T any](t testing.TB, items iter.Seq2[T, error]) []T {
	t.Helper()
	var all []T
	for item, err := range items {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, item)
	}
	return all
}

func stream(frames []video.Frame) video.Stream {
	return func(yield func(video.Frame, error) bool) {
		for _, frame := range frames {
			if !yield(frame, nil) {
				return
			}
		}
	}
}

// join makes one 25 fps recording of clips.
func join(clips ...[]video.Frame) []video.Frame {
	var all []video.Frame
	for _, clip := range clips {
		for _, frame := range clip {
			frame.Index, frame.Time = len(all), float64(len(all))/25
			all = append(all, frame)
		}
	}
	return all
}

func TestErrorFollowsTheFramesBeforeIt(t *testing.T) {
	broken := errors.New("broken")
	frames := collect(t, synth.Clip{Seconds: 0.4}.Frames())
	source := func(yield func(video.Frame, error) bool) {
		stream(frames)(yield)
		yield(video.Frame{}, broken)
	}
	for name, sightings := range map[string]figure.Stream{"Track": figure.Track(source), "Given": figure.Given(source, nil)} {
		var errs []error
		for _, err := range sightings {
			errs = append(errs, err)
		}
		if len(errs) != len(frames)+1 || errors.Join(errs[:len(frames)]...) != nil || !errors.Is(errs[len(frames)], broken) {
			t.Errorf("%s: errors %v, want %d frames and then the source's", name, errs, len(frames))
		}
	}
}

func TestLookAheadIsBoundedAndBreakStopsTheSource(t *testing.T) {
	loop := collect(t, synth.Clip{Action: "wave"}.Frames())
	read := 0
	endless := func(yield func(video.Frame, error) bool) {
		for ; ; read++ {
			frame := loop[read%len(loop)]
			frame.Index, frame.Time = read, float64(read)/25
			if !yield(frame, nil) {
				return
			}
		}
	}
	next := 0
	for sighting, err := range figure.Track(endless) {
		if err != nil {
			t.Fatal(err)
		}
		if sighting.Index != next || read-next > 4*25 {
			t.Fatalf("sighting %d is of frame %d, with %d frames read", next, sighting.Index, read)
		}
		if next++; next == 400 {
			break
		}
	}
}

// Whatever the pictures, their sizes and their times, each gets a sighting that lies within it.
func TestArbitraryFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		frames := make([]video.Frame, random.IntN(12))
		var w, h int
		var now float64
		for i := range frames {
			if i == 0 || random.IntN(8) == 0 {
				w, h = 1+random.IntN(1<<random.IntN(8)), 1+random.IntN(1<<random.IntN(8))
			}
			frames[i] = video.Frame{Index: i, Time: now, Image: plane.New[uint8](w, h)}
			now += 0.01 * float64(int(1)<<random.IntN(10))
			left, top := random.IntN(w), random.IntN(h)
			for y := top; y < min(h, top+h/2); y++ {
				for x := left; x < min(w, left+w/4); x++ {
					frames[i].Image.Row(y)[x] = uint8(random.Uint32())
				}
			}
		}
		sightings := collect(t, figure.Track(stream(frames)))
		if len(sightings) != len(frames) {
			t.Fatalf("%d sightings of %d frames", len(sightings), len(frames))
		}
		for i, s := range sightings {
			whole := plane.Rect{W: float32(s.Image.W), H: float32(s.Image.H)}
			inside := whole.Contains(s.Box.X, s.Box.Y) && whole.Contains(s.Box.X+s.Box.W, s.Box.Y+s.Box.H)
			if s.Index != i || !inside || s.Found != (s.Box.W > 0 && s.Box.H > 0) {
				t.Fatalf("sighting %d: frame %d, box %v in %v, found %t", i, s.Index, s.Box, whole, s.Found)
			}
		}
	}
}
