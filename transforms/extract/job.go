package extract

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"encoding/gob"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[task]()
	beam.RegisterType(reflect.TypeFor[planFn]())
}

// An extraction is one kind of feature with its settings, which are its exported fields.
type extraction interface {
	recipe(ctx context.Context, cache string) (recipe, error)
}

// register lets workers run extractions of this type. Call it from init.
func register(e extraction) { gob.Register(e) }

// A job is an extraction on its way to the workers.
type job struct {
	Cache string
	Coded []byte
}

// A recipe is how an extraction is done.
type recipe struct {
	// name returns a key for the settings that the features depend on.
	name func(File) store.Key
	// cut calls [settle] for each cutting, whose ranges are given too.
	cut func(c recording.Chunk, ranges []dataset.Range, cuttings []cutting) error
	// join puts a clip's features together from its chunks' pieces, and settles it. Without it, a clip needs only its first chunk.
	join func(clip cutting, pieces []store.Key) error
}

func (j job) recipe(ctx context.Context) (recipe, error) {
	e, err := stage.Decode[struct{ E extraction }](j.Coded)
	if err != nil {
		return recipe{}, err
	}
	return e.E.recipe(ctx, j.Cache)
}

// apply builds an extraction's three stages. The first finishes short clips and plans long recordings.
func apply(s beam.Scope, o stage.Options, e extraction, files beam.PCollection) beam.PCollection {
	coded, err := stage.Encode(struct{ E extraction }{e})
	if err != nil {
		panic(err) // as Beam does for a graph that cannot be built
	}
	j := job{o.Cache, coded}
	tasks := beam.ParDo(s, &planFn{j}, stage.Shards(s, o, files))
	tasks = beam.ParDo(s, &chunkFn{j}, stage.Shards(s, o, tasks))
	return beam.ParDo(s, &joinFn{j}, stage.Shards(s, o, tasks))
}

// A cutting is a clip whose features are missing, or a piece of one.
type cutting struct {
	Clip
	Key store.Key
	// Piece is whether the features are only one chunk's share of the clip's.
	Piece bool

	result *Features
}

// settle stores a cutting's features, unless it has a fault.
func settle[V any](ctx context.Context, cache string, c cutting, features V, fault error) error {
	if fault != nil {
		c.result.Fault = fault.Error()
		return nil //nolint:nilerr // a bad clip is a record, not a failure
	}
	c.result.Key = string(c.Key)
	return store.Save(ctx, cache, c.Key, features)
}

// uncached settles the cuttings that the cache holds, and returns the others.
func uncached(ctx context.Context, cache string, cuttings []cutting) (missing []cutting, err error) {
	for _, c := range cuttings {
		if c.result.Cached, err = store.Contains(ctx, cache, c.Key); err != nil {
			return nil, err
		}
		if c.result.Cached {
			c.result.Key = string(c.Key)
		} else {
			missing = append(missing, c)
		}
	}
	return missing, nil
}

func (r recipe) cutAll(c recording.Chunk, cuttings []cutting) error {
	ranges := make([]dataset.Range, len(cuttings))
	for i, c := range cuttings {
		ranges[i] = c.Range
	}
	return r.cut(c, ranges, cuttings)
}

// A task is one chunk of a plan. One with no plan only carries finished clips to the last stage.
type task struct {
	Shard string
	Plan  store.Key
	Chunk int
	// Results are those of the clips, or of their pieces. A plan's have a clip's place in it for an ID.
	Results []Features
}

// ShardName implements [stage.Sharded].
func (t task) ShardName() string { return t.Shard }

type planFn struct{ Job job }

func (fn *planFn) ProcessElement(ctx context.Context, shard int, next func(*File) bool, emit func(task)) error {
	ctx = stage.Caller(ctx)
	r, err := fn.Job.recipe(ctx)
	if err != nil {
		return stage.Fail(err)
	}
	// Files are taken some hundreds at a time: enough to share ffmpegs, and so few that each is decoded soon after it is hashed.
	const together = 480
	finished := task{Shard: strconv.Itoa(shard)}
	for some := range slices.Chunk(stage.All(next), together) {
		err := r.beginAll(ctx, fn.Job.Cache, some, func(t task) {
			if t.Plan == "" {
				finished.Results = append(finished.Results, t.Results...)
			} else {
				emit(t)
			}
		})
		if err != nil {
			return err
		}
	}
	emit(finished)
	return nil
}

// beginAll emits the tasks of some files. Only those that the cache lacks are given to ffmpeg.
func (r recipe) beginAll(ctx context.Context, cache string, files []File, emit func(task)) error {
	var open []*pending
	var recordings []recording.File
	err := stage.Each(ctx, files, func(p *pending) {
		if len(p.missing) > 0 {
			open, recordings = append(open, p), append(recordings, p.file)
		} else {
			emit(task{Results: p.results})
			progress.Tick(ctx)
		}
	}, func(f File) (*pending, error) { return r.look(ctx, cache, f) })
	if err != nil {
		return err
	}
	for i, f := range recording.Together(recordings) {
		open[i].file = f
	}
	return stage.Each(ctx, open, stage.Spread(emit), func(p *pending) ([]task, error) {
		tasks, err := r.begin(ctx, cache, p)
		if len(tasks) == 1 {
			progress.Tick(ctx)
		}
		return tasks, err
	})
}

// pending is a file, with a result for each of its clips. Those that the cache lacks point into the results.
type pending struct {
	file    recording.File
	content string
	results []Features
	missing []cutting
}

// look finds what the cache has of a file. Like [recipe.begin], it returns an error only for what is no fault of the file, such as a full disk.
func (r recipe) look(ctx context.Context, cache string, f File) (*pending, error) {
	content, fault, err := fingerprint(ctx, cache, f)
	if err != nil {
		return nil, err
	}
	name := store.KeyOf("recipe", r.name(f), f.Crop, f.ChunkSeconds, recording.Version)
	p, clips := &pending{file: f.recording(), content: content, results: make([]Features, len(f.Clips))}, make([]cutting, len(f.Clips))
	for i, clip := range f.Clips {
		p.results[i] = Features{ID: clip.ID, Fault: fault}
		clips[i] = cutting{Clip: clip, Key: store.KeyOf("features", name, content, clip.Range), result: &p.results[i]}
	}
	if fault == "" {
		p.missing, err = uncached(ctx, cache, clips)
	}
	return p, err
}

// begin returns a task with the clips that it could finish, and one for each chunk that the rest touch.
func (r recipe) begin(ctx context.Context, cache string, p *pending) ([]task, error) {
	// Only a long file has an index in the cache.
	indexKey := store.KeyOf("index", p.content, p.file.ChunkSeconds, recording.Version)
	index, err := store.Load[*video.Index](ctx, cache, indexKey)
	if errors.Is(err, store.ErrMissing) {
		if err = r.cutAll(p.file.Short(), p.missing); !errors.Is(err, video.ErrLong) {
			return []task{{Results: p.results}}, err
		}
		if index, err = video.Scan(ctx, p.file.Path); err == nil {
			err = store.Save(ctx, cache, indexKey, index)
		}
	}
	if bad, ok := errors.AsType[*video.Error](err); ok {
		for _, c := range p.missing {
			c.result.Fault = bad.Err.Error()
		}
		return []task{{Results: p.results}}, nil
	} else if err != nil {
		return nil, err
	}
	return r.plan(ctx, cache, p.file, index, p.missing, p.results)
}

// fingerprint returns the name of a file's content, or the file's fault.
func fingerprint(ctx context.Context, cache string, f File) (content, fault string, err error) {
	s, err := store.Open(ctx, cache)
	if err != nil {
		return "", "", err
	}
	content, err = s.Fingerprint(ctx, f.Path)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return "", unreadable.Err.Error(), nil
	}
	return content, "", err
}
