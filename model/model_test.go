package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/synth"
	"example.com/kinema/learn/mmhcrf"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func motionOf(c synth.Clip) efros.Stream { return efros.Describe(figure.Track(c.Frames()), nil) }

// trained is a part model of synthetic figures that all face right.
var trained = sync.OnceValue(func() *Model {
	ctx, classes := context.Background(), []string{"jump", "walk", "wave"}
	settings := Settings{PartSettings: PartSettings{Context: new(1)}}.ForParts()
	fit := func(f *Frames) *Frames {
		var examples []mmhcrf.Example
		for i := range 3 * len(classes) {
			for x, err := range f.View.Examples(motionOf(synth.Clip{Action: classes[i%3], Person: i})) {
				x.Class = i % 3
				examples = append(examples, f.PartsOf()(must(x, err)))
			}
		}
		start := must(f.Start(ctx, examples, len(classes), settings))
		f.Weights = must(mmhcrf.Train(ctx, examples, start.Weights, start.Options)).Weights
		return f
	}
	return &Model{Classes: classes, Settings: settings, Frames: fit(fit(NewFrames(settings)).WithParts(settings.Parts))}
})

func ExampleModel_Predict() {
	dir, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, clip := context.Background(), filepath.Join(dir, "clip.mp4")
	_ = synth.Clip{Action: "wave", Person: 40}.Save(ctx, clip)

	m, _ := Load("../testdata/format1/mmhcrf.kinema")
	p, err := m.Predict(ctx, clip, nil)
	fmt.Println(m.Classes[p.Class], err)
	// Output: wave <nil>
}

func TestOtherSizesRatesAndDirections(t *testing.T) {
	m := trained()
	for class, action := range m.Classes {
		for _, c := range []synth.Clip{{}, {Mirror: true}, {W: 480, H: 270}, {FPS: 10, Mirror: true}} {
			c.Action, c.Person = action, 20
			p := must(m.Frames.Classify(motionOf(c)))
			if sum := p.Scores[0] + p.Scores[1] + p.Scores[2]; p.Class != class || p.Scores[class] < 0.8 || math.Abs(float64(sum)-1) > 1e-5 {
				t.Errorf("%+v: %+v", c, p)
			}
		}
	}
	if _, err := m.Frames.Classify(efros.Replay(make([]efros.Motion, 1))); !errors.Is(err, ErrNoFigure) {
		t.Errorf("with no figure: %v", err)
	}
}

func TestSaveAndLoad(t *testing.T) {
	run := t.TempDir()
	if err := trained().Save(filepath.Join(run, FileName)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(must(Load(run)), trained()) {
		t.Error("the model changed")
	}
}

func TestMirrorPair(t *testing.T) {
	for classes, want := range map[string]bool{
		"walk,run": false, "left hook,jab": false, "wave1,wave2": false, "sit up,sit_down": false,
		"turn left,turn right,stop": true, "SwipeLeft,SwipeRight": true, "kick_L,kick_R": true, "clockwise,anti-clockwise": true,
	} {
		if _, _, found := MirrorPair(strings.Split(classes, ",")); found != want {
			t.Errorf("%s: %v", classes, found)
		}
	}
}
