package extract

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
	"example.com/kinema/transforms/stage"
)

func init() {
	register.DoFn4x1[context.Context, int, func(*File) bool, func(Features), error](&sampleFn{})
	register.DoFn4x1[context.Context, int, func(*File) bool, func(Features), error](&encodeFn{})
}

// Sampling says which descriptors to draw from each clip.
type Sampling struct {
	Descriptors model.Descriptors
	// Rows is the most to keep, from the clip's first Frames frames.
	Rows, Frames int
	Seed         uint64
}

// Sample draws descriptors to fit a vocabulary to. A clip's features are a [matrix.Dense] of them.
func Sample(s beam.Scope, o stage.Options, what Sampling, files beam.PCollection) beam.PCollection {
	s = s.Scope("extract.Sample")
	return beam.ParDo(s, &sampleFn{o.Cache, what}, stage.Shards(s, o, files))
}

// Prepare puts an encoding in the cache, where workers find it by the key that is returned.
func Prepare(ctx context.Context, cache string, e *model.Encoding) (string, error) {
	key := store.KeyOf("encoding", (&model.Model{Vectors: &model.Vectors{Encoding: e}}).Digest(),
		encode.Version, model.NewDescriptors(e.Descriptors.Input(), model.Settings{}).Version)
	return string(key), store.Save(ctx, cache, key, e)
}

// Encode extracts descriptors and encodes them as they appear. A clip's features are a [matrix.Dense]
// with one row. The key comes from [Prepare].
func Encode(s beam.Scope, o stage.Options, encodingKey string, files beam.PCollection) beam.PCollection {
	s = s.Scope("extract.Encode")
	return beam.ParDo(s, &encodeFn{o.Cache, store.Key(encodingKey)}, stage.Shards(s, o, files))
}

type frameSink = sink[video.Frame, matrix.Dense]

// fromFrames returns the recipe that gives each clip's frames to a sink.
func fromFrames(ctx context.Context, cache string, name store.Key, d model.Descriptors, start func() frameSink) recipe {
	return recipe{
		name: func(File) store.Key { return name },
		cut: func(f File, open []*cutting) error {
			frames := video.Frames(ctx, f.Path, d.Features().Reading())
			return cut(ctx, cache, frames, func(f video.Frame) (int, float64) { return f.Index, f.Time }, open, start)
		},
	}
}

type sampleFn struct {
	Cache string
	What  Sampling
}

func (fn *sampleFn) ProcessElement(ctx context.Context, _ int, next func(*File) bool, emit func(Features)) error {
	ctx = stage.Caller(ctx)
	what, features := fn.What, fn.What.Descriptors.Features()
	return fromFrames(ctx, fn.Cache, store.KeyOf("sample", what), what.Descriptors, func() frameSink {
		sampler := encode.NewSampler(features.Layout().Width, what.Rows, what.Seed)
		describer, frames := features.Start(sampler.Add), 0
		return frameSink{
			add: func(f video.Frame) bool {
				describer.Add(f)
				frames++
				return frames < what.Frames
			},
			end: func() (matrix.Dense, error) {
				describer.Close()
				return sampler.Rows(), nil
			},
		}
	}).process(ctx, fn.Cache, next, emit)
}

type encodeFn struct {
	Cache    string
	Encoding store.Key
}

func (fn *encodeFn) ProcessElement(ctx context.Context, _ int, next func(*File) bool, emit func(Features)) error {
	ctx = stage.Caller(ctx)
	encoding, err := store.Load[*model.Encoding](ctx, fn.Cache, fn.Encoding)
	if err != nil {
		return stage.Fail(err)
	}
	return fromFrames(ctx, fn.Cache, fn.Encoding, encoding.Descriptors, func() frameSink {
		encoder := encoding.Vocabulary.NewEncoder()
		describer := encoding.Descriptors.Features().Start(encoder.Add)
		return frameSink{
			add: func(f video.Frame) bool {
				describer.Add(f)
				return true
			},
			end: func() (matrix.Dense, error) {
				describer.Close()
				vector := encoder.Vector()
				return matrix.Dense{Rows: 1, Cols: len(vector), Data: vector}, nil
			},
		}
	}).process(ctx, fn.Cache, next, emit)
}
