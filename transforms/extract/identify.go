package extract

import (
	"context"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/stage"
)

func init() {
	beam.RegisterType(reflect.TypeFor[identifyFn]())
}

// Identify decodes and stores nothing. Its keys are equal for clips that are the same range and crop of the same bytes.
func Identify(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	s = s.Scope("extract.Identify")
	return beam.ParDo(s, &identifyFn{o.Cache}, stage.Shards(s, o, files))
}

type identifyFn struct{ Cache string }

func (fn *identifyFn) ProcessElement(ctx context.Context, _ int, next func(*File) bool, emit func(Features)) error {
	ctx = stage.Caller(ctx)
	return stage.Each(ctx, stage.All(next), stage.Spread(emit), func(f File) ([]Features, error) {
		defer progress.Tick(ctx)
		return Identities(ctx, fn.Cache, f)
	})
}

// Identities is [Identify] for one file, in this process.
func Identities(ctx context.Context, cache string, f File) ([]Features, error) {
	content, fault, err := fingerprint(ctx, cache, f)
	var view store.Key
	if !f.Crop.Empty() {
		view = store.KeyOf("crop", f.Crop)
	}
	results := make([]Features, len(f.Clips))
	for i, clip := range f.Clips {
		if results[i] = (Features{ID: clip.ID, Fault: fault}); fault == "" {
			results[i].Key, results[i].Cached = string(store.KeyOf("features", view, content, clip.Range)), true
		}
	}
	return results, err
}
