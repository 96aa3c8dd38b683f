package extract

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/transforms/stage"
)

// Motion extracts the part family's features: the motion images of package efros. The tracker always
// starts just before a chunk, so a clip's features do not depend on which others are cut from its file.
func Motion(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	return apply(s.Scope("extract.Motion"), o, motion{}, files)
}

// LoadMotion returns the motion that a key from [Motion] names. That of a long clip is read a chunk at a time.
func LoadMotion(ctx context.Context, cache, key string) (efros.Stream, error) {
	return loadFrames[efros.Motion](ctx, cache, key)
}

type motion struct{}

func init() { register(motion{}) }

func (motion) recipe(ctx context.Context, cache string) (recipe, error) {
	return framewise[efros.Motion]{
		name:  func(f File) store.Key { return store.KeyOf("motion", f.Boxes, figure.Version, efros.Version) },
		cut:   recording.Chunk.Motion,
		needs: 1, useful: efros.Motion.Found, fault: model.ErrNoFigure,
	}.recipe(ctx, cache), nil
}
