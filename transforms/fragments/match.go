// Package fragments holds the Beam transforms that find similar fragments of clips, and that rebuild a clip
// from them. The frames that they work on come from extract.Fragments.
package fragments

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/fragment"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[Queries]()
	stage.RegisterElement[Result]()
	beam.RegisterType(reflect.TypeFor[matchFn]())
}

// Search is a [fragment.Search] whose rows are in the cache.
type Search struct {
	X, Z   kernels.Rows
	Mirror bool
	Count  int
}

// Queries are a few hundred fragments to find matches for, with the arguments of [fragment.Search.Nearest].
type Queries struct {
	// ID is the caller's own, and comes back in the result.
	ID   int
	X, Z kernels.Rows
	Skip []fragment.Span
}

// ShardName implements [stage.Sharded].
func (q Queries) ShardName() string { return fmt.Sprint(q.ID) }

// Result says where in the cache the answer to one element is.
type Result struct {
	ID  int
	Key string
}

// Match takes a PCollection<Queries> and returns a PCollection<Result> for [LoadMatches].
// It compares each query with every row, and keeps only the nearest.
func Match(s beam.Scope, o stage.Options, search Search, queries beam.PCollection) beam.PCollection {
	s = s.Scope("fragments.Match")
	return beam.ParDo(s, &matchFn{o.Cache, search}, stage.Shards(s, o, queries))
}

// LoadMatches returns each query's matches.
func LoadMatches(ctx context.Context, cache string, r Result) ([][]fragment.Match, error) {
	return store.Load[[][]fragment.Match](ctx, cache, store.Key(r.Key))
}

type matchFn struct {
	Cache  string
	Search Search
}

func (fn *matchFn) ProcessElement(ctx context.Context, _ int, next func(*Queries) bool, emit func(Result)) error {
	ctx = stage.Caller(ctx)
	search := store.KeyOf("search", fn.Search, fragment.Version, kernel.Version)
	return stage.Each(ctx, stage.All(next), emit, func(q Queries) (Result, error) {
		return keep(ctx, fn.Cache, q.ID, store.KeyOf("matches", search, q), func() ([][]fragment.Match, error) {
			rows, err := parallel.Map(ctx, []kernels.Rows{fn.Search.X, fn.Search.Z, q.X, q.Z}, func(r kernels.Rows) ([][]float32, error) {
				return r.Load(ctx, fn.Cache)
			})
			if err != nil {
				return nil, err
			}
			return fragment.Search{X: rows[0], Z: rows[1], Mirror: fn.Search.Mirror, Count: fn.Search.Count}.Nearest(rows[2], rows[3], q.Skip), nil
		})
	})
}

// keep computes an element's answer and stores it, unless it is there.
func keep[T any](ctx context.Context, cache string, id int, key store.Key, compute func() (T, error)) (Result, error) {
	defer progress.Tick(ctx)
	result := Result{id, string(key)}
	if found, err := store.Contains(ctx, cache, key); found || err != nil {
		return result, err
	}
	answer, err := compute()
	if err != nil {
		return result, err
	}
	return result, store.Save(ctx, cache, key, answer)
}
