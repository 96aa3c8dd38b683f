package extract

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/transforms/stage"
)

// motionForm changes with the fields of [efros.Motion], which the cache holds and a model does not.
const motionForm = 2

func init() {
	register.DoFn4x1[context.Context, int, func(*File) bool, func(Features), error](&motionFn{})
}

// Motion extracts the part family's features: the motion images of package efros. The tracker always
// starts at a file's beginning, so a clip's features do not depend on which others are cut from it.
func Motion(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	s = s.Scope("extract.Motion")
	return beam.ParDo(s, &motionFn{o.Cache}, stage.Shards(s, o, files))
}

// LoadMotion returns the motion that a key from [Motion] names.
func LoadMotion(ctx context.Context, cache, key string) (efros.Stream, error) {
	motions, err := store.Load[[]efros.Motion](ctx, cache, store.Key(key))
	return efros.Replay(motions), err
}

type motionFn struct{ Cache string }

func (fn *motionFn) ProcessElement(ctx context.Context, _ int, next func(*File) bool, emit func(Features)) error {
	ctx = stage.Caller(ctx)
	return recipe{
		name: func(f File) store.Key { return store.KeyOf("motion", f.Boxes, figure.Version, efros.Version, motionForm) },
		cut: func(f File, open []*cutting) error {
			motions := efros.Describe(efros.Sightings(ctx, f.Path, efros.Rate, f.Boxes), func(index int, time float64) bool {
				return slices.ContainsFunc(open, func(c *cutting) bool { return c.Contains(index, time) })
			})
			return cut(ctx, fn.Cache, motions, func(m efros.Motion) (int, float64) { return m.Index, m.Time }, open, gatherMotion)
		},
	}.process(ctx, fn.Cache, next, emit)
}

func gatherMotion() sink[efros.Motion, []efros.Motion] {
	var motions []efros.Motion
	return sink[efros.Motion, []efros.Motion]{
		add: func(m efros.Motion) bool {
			motions = append(motions, m)
			return true
		},
		end: func() ([]efros.Motion, error) {
			if !slices.ContainsFunc(motions, efros.Motion.Found) {
				return nil, model.ErrNoFigure
			}
			return motions, nil
		},
	}
}
