package extract

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
	"example.com/kinema/transforms/stage"
)

func init() {
	register(Sampling{})
	register(encoded{})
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
	return apply(s.Scope("extract.Sample"), o, what, files)
}

// Prepare puts an encoding in the cache, where workers find it by the key that is returned.
func Prepare(ctx context.Context, cache string, e *model.Encoding) (string, error) {
	key := store.KeyOf("encoding", (&model.Model{Vectors: &model.Vectors{Encoding: e}}).Digest(),
		encode.Version, model.DescriptorsOf(e.Descriptors.Features()).Version)
	return string(key), store.Save(ctx, cache, key, e)
}

// Encode extracts descriptors and encodes them as they appear. A clip's features are a [matrix.Dense]
// with one row. The key comes from [Prepare].
func Encode(s beam.Scope, o stage.Options, encodingKey string, files beam.PCollection) beam.PCollection {
	return apply(s.Scope("extract.Encode"), o, encoded{store.Key(encodingKey)}, files)
}

func (what Sampling) recipe(ctx context.Context, cache string) (recipe, error) {
	features := what.Descriptors.Features()
	sampler := func() *encode.Sampler { return encode.NewSampler(features.Layout().Width, what.Rows, what.Seed) }
	return recipe{
		name: func(File) store.Key { return store.KeyOf("sample", what) },
		cut: func(c recording.Chunk, ranges []dataset.Range, cuttings []cutting) error {
			return c.Sample(ctx, features, what.Frames, sampler, ranges, func(i int, rows matrix.Dense, fault error) error {
				return settle(ctx, cache, cuttings[i], rows, fault)
			})
		},
	}, nil
}

type encoded struct{ Encoding store.Key }

func (e encoded) recipe(ctx context.Context, cache string) (recipe, error) {
	encoding, err := store.Load[*model.Encoding](ctx, cache, e.Encoding)
	if err != nil {
		return recipe{}, err
	}
	settleVector := func(clip cutting, encoder *encode.Encoder) error {
		vector := encoder.Vector()
		return settle(ctx, cache, clip, matrix.Dense{Rows: 1, Cols: len(vector), Data: vector}, nil)
	}
	return recipe{
		name: func(File) store.Key { return e.Encoding },
		cut: func(c recording.Chunk, ranges []dataset.Range, cuttings []cutting) error {
			return c.Encode(ctx, encoding.Descriptors.Features(), encoding.Vocabulary, ranges, func(i int, encoder *encode.Encoder, fault error) error {
				switch {
				case fault != nil:
					return settle(ctx, cache, cuttings[i], encode.Sums{}, fault)
				case cuttings[i].Piece:
					return settle(ctx, cache, cuttings[i], encoder.Sums(), nil)
				}
				return settleVector(cuttings[i], encoder)
			})
		},
		join: func(clip cutting, pieces []store.Key) error {
			total := encoding.Vocabulary.NewEncoder()
			for _, piece := range pieces {
				sums, err := store.Load[encode.Sums](ctx, cache, piece)
				if err != nil {
					return err
				}
				total.Merge(sums)
			}
			return settleVector(clip, total)
		},
	}, nil
}
