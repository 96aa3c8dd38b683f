package extract_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // opens no port

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/synth"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/stage"
)

// run returns the files' motion by clip ID.
func run(cache string, files ...extract.File) map[int]extract.Features {
	return runWith(extract.Motion, stage.Options{Cache: cache, Shards: 2}, files...)
}

func runWith(apply func(beam.Scope, stage.Options, beam.PCollection) beam.PCollection, o stage.Options, files ...extract.File) map[int]extract.Features {
	beam.Init()
	p, s := beam.NewPipelineWithRoot()
	features := apply(s, o, beam.CreateList(s, files))
	collected := stage.Collect[extract.Features](s, o.Cache, features)
	if _, err := direct.Execute(context.Background(), p); err != nil {
		panic(err)
	}
	all, _ := collected(context.Background())
	byID := map[int]extract.Features{}
	for _, f := range all {
		byID[f.ID] = f
	}
	return byID
}

func ExampleMotion() {
	dir, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(dir) }()
	clip := filepath.Join(dir, "walk.avi")
	_ = synth.Clip{}.Save(context.Background(), clip)

	features := run(dir, extract.File{Path: clip, Clips: []extract.Clip{{ID: 1}}}, extract.File{Path: "gone.avi", Clips: []extract.Clip{{ID: 2}}})
	fmt.Println(features[1].Key != "", features[2].Fault)
	// Output: true no such file or directory
}

func TestRangesAreSlicesOfTheWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "jack.avi")
	if err := (synth.Clip{Action: "jack", Seconds: 8}).Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	load := func(cache string, f extract.Features) (all []efros.Motion) {
		motions, err := extract.LoadMotion(t.Context(), cache, f.Key)
		if err != nil {
			t.Fatal(err)
		}
		for m, err := range motions {
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, m)
		}
		return all
	}
	cache := t.TempDir()
	whole := load(cache, run(cache, extract.File{Path: path, Clips: []extract.Clip{{}}})[0])

	file := extract.File{Path: path, Clips: []extract.Clip{{0, dataset.Range{StartFrame: 10, EndFrame: 30}}, {1, dataset.Range{Start: 1, End: 2}}}}
	cut := run(cache, file)
	if !reflect.DeepEqual(load(cache, cut[0]), whole[10:30]) || !reflect.DeepEqual(load(cache, cut[1]), whole[25:50]) {
		t.Error("a range's features are not those of its frames")
	}
	if again := run(cache, file); cut[0].Cached || !again[0].Cached || again[1].Key != cut[1].Key {
		t.Errorf("first %+v, then %+v", cut, again)
	}
	if err := (synth.Clip{Action: "bend"}).Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	if run(cache, file)[0].Cached {
		t.Error("a changed file was taken from the cache")
	}
}
