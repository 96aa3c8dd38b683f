package extract

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/stage"
)

func init() {
	beam.RegisterType(reflect.TypeFor[chunkFn]())
	beam.RegisterType(reflect.TypeFor[joinFn]())
}

// A plan is the work on one long recording. It lies in the cache, since its index and boxes are too large for every task to carry.
type plan struct {
	File  recording.File
	Index video.Index
	Clips []cutting
	// ByChunk lists the places of the clips that touch each chunk.
	ByChunk map[int][]int
}

// plan returns tasks as [recipe.begin] does. The missing clips point into results.
func (r recipe) plan(ctx context.Context, cache string, f recording.File, index *video.Index, missing []cutting, results []Features) ([]task, error) {
	p := plan{File: f, Index: *index, ByChunk: map[int][]int{}}
	chunks := p.File.Chunks(index)
	for _, clip := range missing {
		touched, fault := recording.Touched(chunks, clip.Range)
		if fault != nil {
			clip.result.Fault = fault.Error()
			continue
		}
		if r.join == nil {
			touched = touched[:1]
		}
		for _, chunk := range touched {
			p.ByChunk[chunk] = append(p.ByChunk[chunk], len(p.Clips))
		}
		clip.Piece = len(touched) > 1
		p.Clips = append(p.Clips, clip)
	}
	tasks := []task{{Results: slices.DeleteFunc(results, func(f Features) bool { return f.Key == "" && f.Fault == "" })}}
	key := store.KeyOf("plan", []byte(f.Path), p.Clips)
	for _, chunk := range slices.Sorted(maps.Keys(p.ByChunk)) {
		tasks = append(tasks, task{Shard: fmt.Sprint(key, chunk), Plan: key, Chunk: chunk})
	}
	return tasks, store.Save(ctx, cache, key, p)
}

func loadPlan(ctx context.Context, cache string, key store.Key) (*plan, error) {
	return store.Remember(cache, key, func() (*plan, error) { return store.Load[*plan](ctx, cache, key) })
}

type chunkFn struct{ Job job }

func (fn *chunkFn) ProcessElement(ctx context.Context, _ int, next func(*task) bool, emit func(task)) error {
	ctx = stage.Caller(ctx)
	return process(ctx, fn.Job, stage.All(next), func(t task) store.Key { return t.Plan }, emit, func(r recipe, p *plan, t task) (task, error) {
		if p == nil {
			return t, nil
		}
		t.Shard, t.Results = string(t.Plan), make([]Features, len(p.ByChunk[t.Chunk]))
		var shares []cutting
		for i, place := range p.ByChunk[t.Chunk] {
			c := p.Clips[place]
			if t.Results[i].ID, c.result = place, &t.Results[i]; c.Piece {
				c.Key = store.KeyOf("piece", c.Key, t.Chunk)
			}
			shares = append(shares, c)
		}
		missing, err := uncached(ctx, fn.Job.Cache, shares)
		if len(missing) == 0 {
			return t, err
		}
		return t, r.cutAll(p.File.Chunks(&p.Index)[t.Chunk], missing)
	})
}

// process is the body of the later stages: it emits f of each item, with the item's plan if it has one.
func process[T, U any](ctx context.Context, j job, items []T, planOf func(T) store.Key, emit func(U), f func(recipe, *plan, T) (U, error)) error {
	prepared := sync.OnceValues(func() (recipe, error) { return j.recipe(ctx) })
	return stage.Each(ctx, items, emit, func(item T) (none U, _ error) {
		if planOf(item) == "" {
			return f(recipe{}, nil, item)
		}
		r, err := prepared()
		if err != nil {
			return none, err
		}
		p, err := loadPlan(ctx, j.Cache, planOf(item))
		if err != nil {
			return none, err
		}
		return f(r, p, item)
	})
}

type joinFn struct{ Job job }

func (fn *joinFn) ProcessElement(ctx context.Context, _ int, next func(*task) bool, emit func(Features)) error {
	ctx = stage.Caller(ctx)
	tasks := stage.All(next)
	slices.SortFunc(tasks, func(a, b task) int { return cmp.Compare(a.Chunk, b.Chunk) })
	byPlan := map[store.Key][]Features{}
	for _, t := range tasks {
		byPlan[t.Plan] = append(byPlan[t.Plan], t.Results...)
	}
	itself := func(key store.Key) store.Key { return key }
	return process(ctx, fn.Job, slices.Collect(maps.Keys(byPlan)), itself, stage.Spread(emit), func(r recipe, p *plan, key store.Key) ([]Features, error) {
		if p == nil {
			return byPlan[key], nil
		}
		defer progress.Tick(ctx)
		return r.finish(p, byPlan[key])
	})
}

// finish returns the features of a plan's clips, given the results of its chunks in order.
func (r recipe) finish(p *plan, chunks []Features) ([]Features, error) {
	results, pieces := make([]Features, len(p.Clips)), make([][]store.Key, len(p.Clips))
	for i, clip := range p.Clips {
		results[i] = Features{ID: clip.ID, Cached: true}
	}
	for _, f := range chunks {
		// A range may touch a chunk only with frames that a lower frame rate leaves out.
		if result := &results[f.ID]; f.Fault != recording.ErrNoFrame.Error() {
			result.Cached, result.Fault = result.Cached && f.Cached, cmp.Or(result.Fault, f.Fault)
			pieces[f.ID] = append(pieces[f.ID], store.Key(f.Key))
		}
	}
	for i, clip := range p.Clips {
		switch clip.result = &results[i]; {
		case pieces[i] == nil:
			clip.result.Fault = recording.ErrNoFrame.Error()
		case clip.result.Fault != "":
		case !clip.Piece:
			clip.result.Key = string(clip.Key)
		default:
			if err := r.join(clip, pieces[i]); err != nil {
				return nil, err
			}
		}
		clip.result.Cached = clip.result.Cached && clip.result.Fault == ""
	}
	return results, nil
}
