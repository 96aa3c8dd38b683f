package extract

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/transforms/stage"
)

// listKind is the kind of key that names a list of pieces. Motion is too large to be joined in one object.
const listKind = "pieces"

// Motion extracts the part family's features: the motion images of package efros. The tracker always
// starts just before a chunk, so a clip's features do not depend on which others are cut from its file.
func Motion(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	return job{}.apply(s.Scope("extract.Motion"), o, files)
}

// LoadMotion returns the motion that a key from [Motion] names. That of a long clip is read a chunk at a time.
func LoadMotion(ctx context.Context, cache, key string) (efros.Stream, error) {
	if !strings.HasPrefix(key, listKind+"/") {
		motions, err := store.Load[[]efros.Motion](ctx, cache, store.Key(key))
		return efros.Replay(motions), err
	}
	pieces, err := store.Load[[]store.Key](ctx, cache, store.Key(key))
	return replayPieces(ctx, cache, pieces), err
}

func replayPieces(ctx context.Context, cache string, pieces []store.Key) efros.Stream {
	return func(yield func(efros.Motion, error) bool) {
		for _, piece := range pieces {
			motions, err := store.Load[[]efros.Motion](ctx, cache, piece)
			if err != nil {
				yield(efros.Motion{}, err)
				return
			}
			for _, m := range motions {
				if !yield(m, nil) {
					return
				}
			}
		}
	}
}

func (j job) motion(ctx context.Context) recipe {
	return recipe{
		name: func(f File) store.Key { return store.KeyOf("motion", f.Boxes, figure.Version, efros.Version) },
		cut: func(c recording.Chunk, ranges []dataset.Range, cuttings []cutting) error {
			return c.Motion(ctx, ranges, func(i int, motions []efros.Motion, fault error) error {
				if fault == nil && !cuttings[i].Piece && !slices.ContainsFunc(motions, efros.Motion.Found) {
					fault = model.ErrNoFigure
				}
				return settle(ctx, j.Cache, cuttings[i], motions, fault)
			})
		},
		join: func(clip cutting, pieces []store.Key) error {
			// Under a key of its own the list is never taken for finished, so each run sees that its pieces are there.
			clip.Key = store.KeyOf(listKind, clip.Key)
			for m, err := range replayPieces(ctx, j.Cache, pieces) {
				if err != nil {
					return err
				}
				if m.Found() {
					return settle(ctx, j.Cache, clip, pieces, nil)
				}
			}
			return settle(ctx, j.Cache, clip, pieces, model.ErrNoFigure)
		},
	}
}
