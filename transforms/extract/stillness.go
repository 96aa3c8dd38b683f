package extract

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/transforms/stage"
)

// Stillness decodes the first seconds of each clip. Its features are a float64: the share of that time in which nothing moves.
func Stillness(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	return apply(s.Scope("extract.Stillness"), o, stillness{}, files)
}

type stillness struct{}

func init() { register(stillness{}) }

func (stillness) recipe(ctx context.Context, cache string) (recipe, error) {
	d := model.NewDescriptors(model.Clips, model.Settings{})
	return recipe{
		name: func(File) store.Key { return store.KeyOf("stillness", d, figure.Version) },
		cut: func(c recording.Chunk, ranges []dataset.Range, cuttings []cutting) error {
			return c.Stillness(ctx, d.Features(), ranges, func(i int, share float64, fault error) error {
				return settle(ctx, cache, cuttings[i], share, fault)
			})
		},
	}, nil
}
