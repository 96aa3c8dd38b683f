package extract

import (
	"context"
	"iter"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/store"
)

// listKind is the kind of key that names a list of pieces. A value for every frame is too much to be joined in one object.
const listKind = "pieces"

// framewise is an extraction whose features are a T for each frame.
type framewise[T any] struct {
	name func(File) store.Key
	cut  func(recording.Chunk, context.Context, []dataset.Range, recording.Done[[]T]) error
	// A clip needs so many frames that are useful, or it has the fault.
	needs  int
	useful func(T) bool
	fault  error
}

func (w framewise[T]) recipe(ctx context.Context, cache string) recipe {
	return recipe{
		name: w.name,
		cut: func(c recording.Chunk, ranges []dataset.Range, cuttings []cutting) error {
			return w.cut(c, ctx, ranges, func(i int, frames []T, fault error) error {
				if fault == nil && !cuttings[i].Piece && w.count(frames) < w.needs {
					fault = w.fault
				}
				return settle(ctx, cache, cuttings[i], frames, fault)
			})
		},
		join: func(clip cutting, pieces []store.Key) error {
			// Under a key of its own the list is never taken for finished, so each run sees that its pieces are there.
			clip.Key = store.KeyOf(listKind, clip.Key)
			useful := 0
			for _, piece := range pieces {
				frames, err := store.Load[[]T](ctx, cache, piece)
				if err != nil {
					return err
				}
				if useful += w.count(frames); useful >= w.needs {
					return settle(ctx, cache, clip, pieces, nil)
				}
			}
			return settle(ctx, cache, clip, pieces, w.fault)
		},
	}
}

func (w framewise[T]) count(frames []T) (useful int) {
	for _, frame := range frames {
		if w.useful(frame) {
			useful++
		}
	}
	return useful
}

// loadFrames returns the features that a key from a [framewise] extraction names. Those of a long clip are read a chunk at a time.
func loadFrames[T any](ctx context.Context, cache, key string) (_ iter.Seq2[T, error], err error) {
	var whole []T
	pieces := []store.Key{store.Key(key)}
	if strings.HasPrefix(key, listKind+"/") {
		pieces, err = store.Load[[]store.Key](ctx, cache, pieces[0])
	} else {
		whole, err = store.Load[[]T](ctx, cache, pieces[0])
	}
	return func(yield func(T, error) bool) {
		for _, piece := range pieces {
			frames, err := whole, error(nil)
			if frames == nil {
				frames, err = store.Load[[]T](ctx, cache, piece)
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, frame := range frames {
				if !yield(frame, nil) {
					return
				}
			}
		}
	}, err
}
