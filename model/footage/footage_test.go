package footage_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"example.com/kinema/features/recording"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/segment"
	"example.com/kinema/model"
	"example.com/kinema/model/footage"
)

func framesOf(path string) (frames []video.Frame) {
	for f, err := range video.Frames(context.Background(), path, video.Options{Colour: true}) {
		if err != nil {
			panic(err)
		}
		frames = append(frames, f)
	}
	return frames
}

func ExampleCut() {
	dir, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, whole, piece := context.Background(), filepath.Join(dir, "whole.mp4"), filepath.Join(dir, "piece.mp4")
	_ = synth.Clip{Action: "wave"}.Save(ctx, whole)

	err := footage.Cut(ctx, piece, recording.File{Path: whole}, 0.4, 1.2)
	fmt.Println(len(framesOf(piece)), "frames", err)
	// Output: 20 frames <nil>
}

// The recording's brightness tells its time, and its frames come unevenly.
func TestOutputPlaysInStepWithAVariableRate(t *testing.T) {
	dir := t.TempDir()
	file, overlay, clip := recording.File{Path: filepath.Join(dir, "in.mkv")}, filepath.Join(dir, "overlay.mp4"), filepath.Join(dir, "clip.mp4")
	if log, err := exec.Command("ffmpeg", "-f", "lavfi", "-i", `color=s=64x48:r=50:d=4,geq=lum=20+50*T:cb=128:cr=128,select=lt(t\,1)+gt(t\,2)*not(mod(n\,3))`,
		"-fps_mode", "passthrough", "-c:v", "ffv1", file.Path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	m := &model.Model{Classes: []string{"first", "second"}}
	moments := []model.Moment{{End: 2.5, Label: "first", Scores: []float32{1, 0, 0}}, {Start: 2.5, End: 4.1, Label: "second", Scores: []float32{0, 1, 0}}}
	if err := cmp.Or(footage.Overlay(t.Context(), overlay, m, file, slices.Values(moments)), footage.Cut(t.Context(), clip, file, 0.5, 3)); err != nil {
		t.Fatal(err)
	}
	source := framesOf(file.Path)
	level := func(f video.Frame) float64 { return float64(f.Image.Pix[len(f.Image.Pix)-1]) }
	for path, span := range map[string]segment.Span{overlay: {End: 3.98}, clip: {Start: 0.5, End: 3}} {
		frames := framesOf(path)
		if want := math.Round(50 * (span.End - span.Start)); len(frames) != int(want) {
			t.Errorf("%s has %d frames, not %v", path, len(frames), want)
		}
		for _, f := range frames {
			shown := source[0]
			for _, s := range source {
				if s.Time <= span.Start+f.Time+1e-6 {
					shown = s
				}
			}
			if math.Abs(level(f)-level(shown)) > 3 {
				t.Fatalf("%s at %v s has the level %v, not %v", path, f.Time, level(f), level(shown))
			}
			// The first class is orange, and the second blue.
			if caption := f.Colour.RGBAAt(2, 2); path == overlay && (caption.R > caption.B) != (shown.Time < 2.5) {
				t.Fatalf("the caption at %v s is %v", f.Time, caption)
			}
		}
	}
}
