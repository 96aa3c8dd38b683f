package extract

import (
	"context"
	"errors"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/stage"
)

func init() { beam.RegisterType(reflect.TypeFor[sidesFn]()) }

// Sides decodes only each file's first frame. A clip's features are an int: the pixels
// on the short side of its picture as it is shown and cropped.
func Sides(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	s = s.Scope("extract.Sides")
	return beam.ParDo(s, &sidesFn{o.Cache}, stage.Shards(s, o, files))
}

type sidesFn struct{ Cache string }

func (fn *sidesFn) ProcessElement(ctx context.Context, _ int, next func(*File) bool, emit func(Features)) error {
	ctx = stage.Caller(ctx)
	return stage.Each(ctx, stage.All(next), stage.Spread(emit), func(f File) ([]Features, error) {
		result, err := fn.measure(ctx, f)
		results := make([]Features, len(f.Clips))
		for i, clip := range f.Clips {
			result.ID = clip.ID
			results[i] = result
		}
		return results, err
	})
}

func (fn *sidesFn) measure(ctx context.Context, f File) (Features, error) {
	content, fault, err := fingerprint(ctx, fn.Cache, f)
	if fault != "" || err != nil {
		return Features{Fault: fault}, err
	}
	key := store.KeyOf("side", content, f.Crop)
	if _, err := store.Load[int](ctx, fn.Cache, key); !errors.Is(err, store.ErrMissing) {
		return Features{Key: string(key), Cached: true}, err
	}
	side := 0
	for frame, err := range video.Frames(ctx, f.Path, video.Options{Crop: f.Crop}) {
		if bad, ok := errors.AsType[*video.Error](err); ok {
			return Features{Fault: bad.Err.Error()}, nil
		} else if err != nil {
			return Features{}, err
		}
		side = min(frame.Image.W, frame.Image.H)
		break
	}
	return Features{Key: string(key)}, store.Save(ctx, fn.Cache, key, side)
}
