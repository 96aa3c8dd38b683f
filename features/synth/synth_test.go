package synth

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

func collect(t *testing.T, stream video.Stream) (frames []video.Frame) {
	t.Helper()
	for frame, err := range stream {
		if err != nil {
			t.Fatal(err)
		}
		frames = append(frames, frame)
	}
	return frames
}

// difference is the mean absolute difference between a picture and another's pixels.
func difference(a plane.Bytes, b func(x, y int) float64) (mean float64) {
	for i, grey := range a.Pix {
		mean += math.Abs(float64(grey)-b(i%a.W, i/a.W)) / float64(len(a.Pix))
	}
	return mean
}

func TestClipDependsOnItsFieldsAlone(t *testing.T) {
	last := func(c Clip) []uint8 { return collect(t, c.Frames())[49].Image.Pix }
	if !slices.Equal(last(Clip{}), last(Clip{Action: "walk", W: 160, H: 120, FPS: 25, Seconds: 2})) {
		t.Error("the zero clip differs from its stated defaults")
	}
	if slices.Equal(last(Clip{}), last(Clip{Person: 1})) {
		t.Error("two people look the same")
	}
}

func TestBoxFitsThePixels(t *testing.T) {
	const visible = 8 // grey levels; more than the noise
	for person, action := range Actions {
		clip, _ := Clip{Action: action, Person: person, Mirror: person%2 == 1, FPS: 7}.filled()
		background := newCamera(clip).background(person, horizon)
		for _, frame := range collect(t, clip.Frames()) {
			low, high := point{1e9, 1e9}, point{}
			for i, grey := range frame.Image.Pix {
				if math.Abs(float64(grey)-float64(background.Pix[i])) > visible {
					x, y := float64(i%clip.W), float64(i/clip.W)
					low, high = low.min(point{x, y}), high.max(point{x + 1, y + 1})
				}
			}
			box, _ := clip.Box(frame.Time)
			seen := []float64{low.x, low.y, high.x, high.y}
			for i, edge := range []float32{box.X, box.Y, box.X + box.W, box.Y + box.H} {
				if math.Abs(float64(edge)-seen[i]) > 1 {
					t.Fatalf("%s at %.2f s: box %v, but the pixels span %v", action, frame.Time, box, seen)
				}
			}
		}
	}
}

func TestFiguresStayInViewAndOnlyTwoTravel(t *testing.T) {
	for _, action := range Actions {
		for person := range 100 {
			clip := Clip{Action: action, Person: person}
			for i := range 51 {
				box, ok := clip.Box(float64(i) / 25)
				if !ok || box.X <= 0 || box.Y <= 0 || box.X+box.W >= 160 || box.Y+box.H >= 120 || box.H < 24 || box.H > 85 {
					t.Fatalf("%+v, frame %d: box %v", clip, i, box)
				}
			}
			first, _ := clip.Box(0)
			last, _ := clip.Box(2)
			if travels := last.X-first.X > 40; travels != (action == "walk" || action == "run") {
				t.Fatalf("%+v moves from %v to %v", clip, first, last)
			}
		}
	}
}

func TestSameSceneAtAnySizeRateAndDirection(t *testing.T) {
	const noise = 2 // two draws of the noise differ by 1.8 on average
	for _, action := range Actions {
		small := collect(t, Clip{Action: action, FPS: 2}.Frames())[3].Image
		large := collect(t, Clip{Action: action, FPS: 4, W: 320, H: 240, Mirror: true}.Frames())[6].Image
		got := difference(small, func(x, y int) float64 {
			above, below := large.Row(2 * y)[318-2*x:], large.Row(2*y + 1)[318-2*x:]
			return (float64(above[0]) + float64(above[1]) + float64(below[0]) + float64(below[1])) / 4
		})
		if got > noise*0.8 { // averaging four pixels lowers their share
			t.Errorf("%s: mean difference %.2f", action, got)
		}
	}
}

func TestBadClips(t *testing.T) {
	for _, clip := range []Clip{{Action: "fly"}, {W: -1}, {H: 1 << 20}, {FPS: math.NaN()}, {Seconds: -1}, {Seconds: math.Inf(1)}} {
		var last error
		for _, last = range clip.Frames() {
			break
		}
		if _, ok := clip.Box(0); ok || last == nil || clip.Save(t.Context(), filepath.Join(t.TempDir(), "a.mp4")) == nil {
			t.Errorf("%+v was accepted", clip)
		}
	}
}

func TestWriteSet(t *testing.T) {
	dir := t.TempDir()
	manifest, err := WriteSet(t.Context(), dir, 2, 1)
	if err != nil {
		t.Fatal(err)
	}
	table, err := os.ReadFile(manifest)
	const head = "path,label,group,split\nwalk/person1.mp4,walk,person1,train\nwalk/person2.mp4,walk,person2,test\n"
	if err != nil || !strings.HasPrefix(string(table), head) || strings.Count(string(table), "\n") != 13 {
		t.Fatalf("manifest %q, %v", table, err)
	}
	saved := collect(t, video.Frames(t.Context(), filepath.Join(dir, "run", "person2.mp4"), video.Options{}))
	if len(saved) != 50 {
		t.Fatalf("%d frames", len(saved))
	}
	want := collect(t, Clip{Action: "run", Person: 2, Mirror: true}.Frames())[30].Image
	if got := difference(saved[30].Image, func(x, y int) float64 { return float64(want.Row(y)[x]) }); got > 2 {
		t.Errorf("the saved frame differs by %.2f", got)
	}

	if _, err := WriteSet(t.Context(), dir, 2, 3); err == nil {
		t.Error("more test people than people were accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := WriteSet(ctx, dir, 2, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func BenchmarkFrames(b *testing.B) {
	frames := 0
	for b.Loop() {
		for _, err := range (Clip{}).Frames() {
			if err != nil {
				b.Fatal(err)
			}
			frames++
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(frames), "µs/frame")
}
