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
	return job{}.apply(s.Scope("extract.Motion"), o, files)
}

// LoadMotion returns the motion that a key from [Motion] names. That of a long clip is read a chunk at a time.
func LoadMotion(ctx context.Context, cache, key string) (efros.Stream, error) {
	return loadFrames[efros.Motion](ctx, cache, key)
}

func (j job) motion(ctx context.Context) recipe {
	return framewise[efros.Motion]{
		name:  func(f File) store.Key { return store.KeyOf("motion", f.Boxes, figure.Version, efros.Version) },
		cut:   recording.Chunk.Motion,
		needs: 1, useful: efros.Motion.Found, fault: model.ErrNoFigure,
	}.recipe(ctx, j.Cache)
}
