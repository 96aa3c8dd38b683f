// Package extract is the Beam transform from clips to features in the cache, sharded by file.
package extract

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[File]()
	stage.RegisterElement[Features]()
	register.DoFn1x2[File, int, File](&shardFn{})
	register.DoFn4x1[context.Context, int, func(*File) bool, func(Features), error](&motionFn{})
	register.Iter1[File]()
	register.Emitter1[Features]()
}

// File is a video file or a folder of frames, with the clips to cut from it. It is decoded once for all of them.
type File struct {
	Path  string
	Clips []Clip
	// Boxes say where the figure is, by frame index. With none the tracker finds it.
	Boxes map[int]plane.Rect
}

// Clip is a stretch of a file.
type Clip struct {
	// ID is the caller's own, and comes back with the clip's features.
	ID    int
	Range dataset.Range
}

// Features says where a clip's features are, or why it has none.
type Features struct {
	ID int
	// Key names the features in the cache, for [Load]. It is empty for a bad clip.
	Key string
	// Cached is whether they were there already.
	Cached bool
	// Fault is what is wrong with a bad clip.
	Fault string
}

// Motion takes a PCollection<File> and returns a PCollection<Features> with one element for each clip.
// The features are the motion images of package efros. What the cache holds is not extracted again.
func Motion(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	s = s.Scope("extract.Motion")
	return beam.ParDo(s, &motionFn{o}, beam.GroupByKey(s, beam.ParDo(s, &shardFn{o}, files)))
}

// Load returns the motion that [Features.Key] names.
func Load(ctx context.Context, cache, key string) (efros.Stream, error) {
	motions, err := store.Load[[]efros.Motion](ctx, cache, store.Key(key))
	return efros.Replay(motions), err
}

type shardFn struct{ Options stage.Options }

func (fn *shardFn) ProcessElement(f File) (int, File) { return fn.Options.Shard(f.Path), f }

type motionFn struct{ Options stage.Options }

func (fn *motionFn) ProcessElement(ctx context.Context, _ int, next func(*File) bool, emit func(Features)) error {
	results, err := parallel.Map(ctx, stage.All(next), func(f File) ([]Features, error) {
		defer progress.Tick(ctx)
		return extractFile(ctx, fn.Options.Cache, f)
	})
	if err != nil {
		return stage.Fail(err)
	}
	for _, features := range slices.Concat(results...) {
		emit(features)
	}
	return nil
}

// A cutting is a clip whose motion is being gathered.
type cutting struct {
	dataset.Range
	key     store.Key
	motions []efros.Motion
	result  *Features
}

// extractFile returns an error only for what is no fault of the file, such as a full disk.
func extractFile(ctx context.Context, cache string, f File) ([]Features, error) {
	s, err := store.Open(ctx, cache)
	if err != nil {
		return nil, err
	}
	content, err := s.Fingerprint(ctx, f.Path)
	unreadable, isBad := errors.AsType[*fs.PathError](err)
	if err != nil && !isBad {
		return nil, err
	}
	source := store.KeyOf("source", content, f.Boxes, figure.Version, efros.Version)
	results := make([]Features, len(f.Clips))
	var missing []*cutting
	for i, clip := range f.Clips {
		results[i].ID = clip.ID
		key := store.KeyOf("motion", source, clip.Range)
		switch {
		case isBad:
			results[i].Fault = unreadable.Err.Error()
		case store.Has(ctx, cache, key):
			results[i].Key, results[i].Cached = string(key), true
		default:
			missing = append(missing, &cutting{Range: clip.Range, key: key, result: &results[i]})
		}
	}
	if len(missing) == 0 {
		return results, nil
	}
	return results, cut(ctx, cache, f, missing)
}

// cut decodes the file as far as the last open clip, and stores each clip as it ends. The tracker
// always starts at the file's beginning, so a clip's features do not depend on which others are cut.
func cut(ctx context.Context, cache string, f File, open []*cutting) error {
	want := func(index int, time float64) bool {
		return slices.ContainsFunc(open, func(c *cutting) bool { return c.Contains(index, time) })
	}
	for m, err := range efros.Describe(efros.Sightings(ctx, f.Path, efros.Rate, f.Boxes), want) {
		if bad, ok := errors.AsType[*video.Error](err); ok {
			for _, c := range open {
				c.result.Fault = bad.Err.Error()
			}
			return nil
		} else if err != nil {
			return err
		}
		var failed error
		open = slices.DeleteFunc(open, func(c *cutting) bool {
			if c.Contains(m.Index, m.Time) {
				c.motions = append(c.motions, m)
			}
			if !c.Past(m.Index, m.Time) {
				return false
			}
			failed = errors.Join(failed, c.finish(ctx, cache))
			return true
		})
		if failed != nil || len(open) == 0 {
			return failed
		}
	}
	for _, c := range open {
		if err := c.finish(ctx, cache); err != nil {
			return err
		}
	}
	return nil
}

func (c *cutting) finish(ctx context.Context, cache string) error {
	motions := c.motions
	c.motions = nil
	switch {
	case len(motions) == 0:
		c.result.Fault = "no frame lies in the range"
	case !slices.ContainsFunc(motions, efros.Motion.Found):
		c.result.Fault = model.ErrNoFigure.Error()
	default:
		c.result.Key = string(c.key)
		return store.Save(ctx, cache, c.key, motions)
	}
	return nil
}
