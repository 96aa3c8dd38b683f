package model

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/segment"
)

// acted saves a synthetic recording of two seconds of each action. With "", the picture freezes.
func acted(dir string, actions ...string) recording.File {
	path := filepath.Join(dir, "acted.mp4")
	must(0, video.Write(context.Background(), path, 25, func(yield func(plane.Bytes) bool) {
		var shown plane.Bytes
		for _, action := range actions {
			for f := range (synth.Clip{Action: action, Person: 40}).Frames() {
				if action != "" {
					shown = f.Image
				}
				yield(shown)
			}
		}
	}))
	return recording.File{Path: path}
}

func ExampleModel_Segments() {
	dir, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(dir) }()
	file := acted(dir, "wave", "walk") // a recording.File

	m, _ := Load("../testdata/format1/mmhcrf.kinema")
	for s, err := range m.Segments(context.Background(), file, SegmentOptions{}) {
		fmt.Printf("%.1f %.1f %s %v\n", s.Start, s.End, s.Label, err)
	}
	// Output:
	// 0.0 2.0 wave <nil>
	// 2.0 4.0 walk <nil>
}

func timeline(t *testing.T, m *Model, f recording.File, o SegmentOptions) (spans []segment.Span, fault error) {
	end := 0.0
	for s, err := range m.Segments(t.Context(), f, o) {
		if fault = err; err != nil {
			break
		}
		if s.Start != end || !(s.Score > 0 && s.Score <= 1) {
			t.Errorf("%+v follows a segment that ends at %v", s, end)
		}
		spans, end = append(spans, s.Span), s.End
	}
	return spans, fault
}

func near(got, want []segment.Span) bool {
	return slices.EqualFunc(got, want, func(a, b segment.Span) bool { return a.Label == b.Label && math.Abs(a.End-b.End) < 0.25 })
}

func TestStoredModelsOfBothFamiliesFindSegments(t *testing.T) {
	file := acted(t.TempDir(), "walk", "wave", "", "walk")
	want := []segment.Span{{End: 2, Label: "walk"}, {End: 4, Label: "wave"}, {End: 6, Label: dataset.Background}, {End: 8, Label: "walk"}}
	for _, name := range []string{"root", "mmhcrf", "trajectories", "words"} {
		m := must(Load("../testdata/format1/" + name + ".kinema"))
		for _, file.ChunkSeconds = range []float64{0, 3} {
			if got, err := timeline(t, m, file, SegmentOptions{}); err != nil || !near(got, want) || math.Abs(got[3].End-8) > 1e-6 {
				t.Errorf("%s, in chunks of %v s: %v, %v", name, file.ChunkSeconds, got, err)
			}
		}
	}
}

func TestSegmentOptions(t *testing.T) {
	file, m := acted(t.TempDir(), "wave", ""), must(Load("../testdata/format1/trajectories.kinema"))
	labels := func(o SegmentOptions) (all []string) {
		for _, s := range must(timeline(t, m, file, o)) {
			all = append(all, s.Label)
		}
		return all
	}
	if got := labels(SegmentOptions{Unsure: new(1.0), Smooth: new(0.0)}); got[0] != Unsure {
		t.Errorf("with a threshold of 1: %v", got)
	}
	if got := labels(SegmentOptions{MinDuration: new(2.5)}); len(got) != 1 {
		t.Errorf("with a long minimum: %v", got)
	}
	if got := labels(SegmentOptions{KeepStill: true}); slices.Contains(got, dataset.Background) {
		t.Errorf("keeping still times: %v", got)
	}
	m.Settings.Crop = Crop(image.Rect(0, 0, 160, 6)) // above the figure
	if got := labels(SegmentOptions{}); !slices.Equal(got, []string{dataset.Background}) {
		t.Errorf("in the training crop: %v", got)
	}
	if file.Crop = image.Rect(0, 0, 160, 120); labels(SegmentOptions{})[0] != "wave" {
		t.Error("the file's own crop does not win")
	}
	for want, o := range map[string]SegmentOptions{
		"smooth": {Smooth: new(math.NaN())}, "min-duration": {MinDuration: new(-1.0)}, "unsure": {Unsure: new(50.0)}, "window": {Window: 1e9},
	} {
		if _, err := timeline(t, m, file, o); !strings.HasPrefix(fmt.Sprint(err), want+" must be") {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestATrainedBackgroundIsNotListedTwice(t *testing.T) {
	m := &Model{Classes: []string{dataset.Background, "walk"}}
	if got := m.shares(nil); !slices.Equal(m.Outcomes(), m.Classes) || !slices.Equal(got, []float32{1, 0}) {
		t.Errorf("%v have the scores %v", m.Outcomes(), got)
	}
}

func TestDamageKeepsTheSegmentsBeforeIt(t *testing.T) {
	file := acted(t.TempDir(), "walk", "wave", "walk", "wave", "walk", "wave")
	data := must(os.ReadFile(file.Path))
	clear(data[len(data)*6/10:])
	file.ChunkSeconds = 4
	for name, damaged := range map[string][]byte{"mmhcrf": data, "trajectories": data, "root": data[:len(data)*6/10]} {
		must(0, os.WriteFile(file.Path, damaged, 0o600))
		// The stored trajectory model is not calibrated, and leads by only 0.2.
		got, err := timeline(t, must(Load("../testdata/format1/"+name+".kinema")), file, SegmentOptions{Smooth: new(0.1)})
		if !errors.As(err, new(*video.Error)) || len(got) < 3 || !near(got[:2], []segment.Span{{End: 2, Label: "walk"}, {End: 4, Label: "wave"}}) {
			t.Errorf("%s: %v, then %v", name, got, err)
		}
	}
}

func TestStillTimeGoesToAStillClass(t *testing.T) {
	file := acted(t.TempDir(), "walk", "")
	for _, name := range []string{"root", "trajectories"} {
		m := must(Load("../testdata/format1/" + name + ".kinema"))
		m.Still = []string{"wave"}
		if got, err := timeline(t, m, file, SegmentOptions{}); err != nil || !near(got, []segment.Span{{End: 2, Label: "walk"}, {End: 4, Label: "wave"}}) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
		if m.Still = []string{"swim"}; m.check() == nil {
			t.Errorf("%s: a still class that the model lacks is accepted", name)
		}
	}
	m, scores := &Model{Classes: []string{"lie", "sit", "walk"}, Still: []string{"lie", "sit"}}, []float32{0.125, 0.375, 0.5}
	if m.keepStillClasses(scores); !slices.Equal(scores, []float32{0.25, 0.75, 0}) {
		t.Errorf("two still classes have the scores %v", scores)
	}
}
