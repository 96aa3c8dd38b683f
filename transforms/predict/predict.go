// Package predict is the Beam transform that classifies extracted clips.
package predict

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[Result]()
	register.DoFn1x2[extract.Features, int, extract.Features](&shardFn{})
	register.DoFn4x1[context.Context, int, func(*extract.Features) bool, func(Result), error](&classifyFn{})
	register.Iter1[extract.Features]()
	register.Emitter1[Result]()
}

// Result is a clip's prediction, or the fault that kept it from having one.
type Result struct {
	ID         int
	Prediction model.Prediction
	Fault      string
}

// Prepare puts a model in the cache, where workers find it by the key that is returned.
func Prepare(ctx context.Context, cache string, m *model.Model) (key string, err error) {
	k := store.KeyOf("model", m.Digest())
	return string(k), store.Save(ctx, cache, k, m)
}

// Clips takes a PCollection<extract.Features> and returns a PCollection<Result>
// with one element for each, bad clips included. The model's key comes from [Prepare].
func Clips(s beam.Scope, o stage.Options, modelKey string, features beam.PCollection) beam.PCollection {
	s = s.Scope("predict.Clips")
	return beam.ParDo(s, &classifyFn{o, store.Key(modelKey)}, beam.GroupByKey(s, beam.ParDo(s, &shardFn{o}, features)))
}

type shardFn struct{ Options stage.Options }

func (fn *shardFn) ProcessElement(f extract.Features) (int, extract.Features) {
	return fn.Options.Shard(fmt.Sprint(f.ID)), f
}

type classifyFn struct {
	Options stage.Options
	Model   store.Key
}

func (fn *classifyFn) ProcessElement(ctx context.Context, _ int, next func(*extract.Features) bool, emit func(Result)) error {
	cache := fn.Options.Cache
	m, err := store.Load[*model.Model](ctx, cache, fn.Model)
	if err != nil {
		return stage.Fail(err)
	}
	results, err := parallel.Map(ctx, stage.All(next), func(f extract.Features) (Result, error) {
		defer progress.Tick(ctx)
		r := Result{ID: f.ID, Fault: f.Fault}
		if f.Fault != "" {
			return r, nil
		}
		motions, err := extract.Load(ctx, cache, f.Key)
		if err == nil {
			r.Prediction, err = m.Classify(motions)
		}
		return r, err
	})
	if err != nil {
		return stage.Fail(err)
	}
	for _, r := range results {
		emit(r)
	}
	return nil
}
