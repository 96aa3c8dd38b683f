// Package extract holds the Beam transforms from files to features in the cache. Each takes a
// PCollection<File> and returns a PCollection<Features> with one element for each clip.
// They are sharded by file, and what the cache holds is not extracted again.
package extract

import (
	"context"
	"errors"
	"io/fs"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[File]()
	stage.RegisterElement[Features]()
}

// File is a video file, a folder of frames or an image, with the clips to cut from it. It is decoded once for all of them.
type File struct {
	Path  string
	Clips []Clip
	// Boxes tell [Motion] where the figure is, by frame index. With none the tracker finds it.
	Boxes map[int]plane.Rect
}

// ShardName implements [stage.Sharded].
func (f File) ShardName() string { return f.Path }

// Clip is a stretch of a file.
type Clip struct {
	// ID is the caller's own, and comes back with the clip's features.
	ID    int
	Range dataset.Range
}

// Features says where a clip's features are, or why it has none.
type Features struct {
	ID int
	// Key names the features in the cache. It is empty for a bad clip.
	Key string
	// Cached is whether they were there already.
	Cached bool
	// Fault is what is wrong with a bad clip.
	Fault string
}

// ShardName implements [stage.Sharded].
func (f Features) ShardName() string { return f.Key }

// A recipe is one kind of extraction.
type recipe struct {
	// name returns a key for all that the features depend on, apart from the file's content and the range.
	name func(File) store.Key
	// cut settles every one of the cuttings. Without it nothing is extracted.
	cut func(File, []*cutting) error
}

// process is the body of each transform's DoFn.
func (r recipe) process(ctx context.Context, cache string, next func(*File) bool, emit func(Features)) error {
	return stage.Each(ctx, stage.All(next), stage.Spread(emit), func(f File) ([]Features, error) {
		defer progress.Tick(ctx)
		return r.extract(ctx, cache, f)
	})
}

// extract returns an error only for what is no fault of the file, such as a full disk.
func (r recipe) extract(ctx context.Context, cache string, f File) ([]Features, error) {
	s, err := store.Open(ctx, cache)
	if err != nil {
		return nil, err
	}
	content, err := s.Fingerprint(ctx, f.Path)
	unreadable, isBad := errors.AsType[*fs.PathError](err)
	if err != nil && !isBad {
		return nil, err
	}
	name, results := r.name(f), make([]Features, len(f.Clips))
	var missing []*cutting
	for i, clip := range f.Clips {
		key := store.KeyOf("features", name, content, clip.Range)
		switch results[i].ID = clip.ID; {
		case isBad:
			results[i].Fault = unreadable.Err.Error()
		case r.cut == nil || store.Has(ctx, cache, key):
			results[i].Key, results[i].Cached = string(key), true
		default:
			missing = append(missing, &cutting{Range: clip.Range, key: key, result: &results[i]})
		}
	}
	if len(missing) == 0 {
		return results, nil
	}
	return results, r.cut(f, missing)
}
