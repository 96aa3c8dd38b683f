package model

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/synth"
	"example.com/kinema/learn/matrix"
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
	fit := func(m *Model) *Model {
		var examples []mmhcrf.Example
		for i := range 3 * len(classes) {
			for x, err := range m.Examples(motionOf(synth.Clip{Action: classes[i%3], Person: i})) {
				x.Class = i % 3
				examples = append(examples, must(x, err))
			}
		}
		start := must(m.Start(ctx, examples))
		m.Weights = must(mmhcrf.Train(ctx, examples, start.Weights, start.Options)).Weights
		return m
	}
	settings, _ := Settings{Method: MMHCRF, Context: new(1)}.Complete(classes)
	return fit(fit(New(classes, settings)).WithParts())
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
			p := must(m.Classify(motionOf(c)))
			if sum := p.Scores[0] + p.Scores[1] + p.Scores[2]; p.Class != class || p.Scores[class] < 0.8 || math.Abs(float64(sum)-1) > 1e-5 {
				t.Errorf("%+v: %+v", c, p)
			}
		}
	}
	if _, err := m.Classify(efros.Replay(make([]efros.Motion, 1))); !errors.Is(err, ErrNoFigure) {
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

// members returns the trained model's file, unpacked.
func members() fstest.MapFS {
	var file bytes.Buffer
	_ = trained().Write(&file)
	archive, unpacked := must(zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))), fstest.MapFS{}
	for _, member := range archive.File {
		unpacked[member.Name] = &fstest.MapFile{Data: must(fs.ReadFile(archive, member.Name))}
	}
	return unpacked
}

func TestDamagedModelsAreRefused(t *testing.T) {
	for _, c := range []struct{ member, old, new, cause string }{
		{headerName, `"format": 1`, `"format": 99`, "newer version"},
		{headerName, `"context": 1`, `"context": 1000000000`, "context must be"},
		{headerName, `"context": 1`, `"context": 0`, "root.npy is damaged"},
		{headerName, `"context": 1,`, ``, "incomplete"},
		{headerName, `"walk"`, `"jump"`, "listed twice"},
		{headerName, `"labels": 10`, `"labels": -1`, "part labels"},
		{headerName, `"width": 16`, `"width": 1600`, "does not fit"},
		{"parts.npy", "'shape'", "'shaep'", "parts.npy is damaged"},
		{"saliency.npy", " \n", " \n\x00\x00\xc0\x7f", "NaN"},
	} {
		files := members()
		files[c.member].Data = bytes.Replace(files[c.member].Data, []byte(c.old), []byte(c.new), 1)
		if _, err := read(files); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("with %q: %v", c.new, err)
		}
	}

	var file bytes.Buffer
	_ = trained().Write(&file)
	flipped := bytes.Clone(file.Bytes())
	flipped[len(flipped)/2] ^= 1
	for name, data := range map[string][]byte{"empty": nil, "cut": file.Bytes()[:file.Len()/2], "flipped": flipped} {
		path := filepath.Join(t.TempDir(), name)
		_ = os.WriteFile(path, data, 0o600)
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzHeader(f *testing.F) {
	files := members()
	f.Add(files[headerName].Data)
	motion := efros.Motion{Image: matrix.New(efros.Height*efros.Width, efros.Channels)}
	motion.Image.Data[700] = 1
	f.Fuzz(func(t *testing.T, header []byte) {
		files[headerName].Data = header
		if m, err := read(files); err == nil {
			if p := must(m.Classify(efros.Replay([]efros.Motion{motion}))); p.Frames() != 1 {
				t.Errorf("%+v", p)
			}
		}
	})
}

func TestMirroringIsOffForDirectedClasses(t *testing.T) {
	for classes, want := range map[string]bool{
		"walk,run": true, "left hook,jab": true, "wave1,wave2": true, "sit up,sit_down": true,
		"turn left,turn right,stop": false, "SwipeLeft,SwipeRight": false, "kick_L,kick_R": false, "clockwise,anti-clockwise": false,
	} {
		if s, notes := (Settings{}).Complete(strings.Split(classes, ",")); *s.Mirror != want || (len(notes) == 0) != want {
			t.Errorf("%s: mirror %v, notes %q", classes, *s.Mirror, notes)
		}
	}
	if s, _ := (Settings{Mirror: new(true)}).Complete([]string{"left", "right"}); !*s.Mirror {
		t.Error("a value that was given was changed")
	}
}
