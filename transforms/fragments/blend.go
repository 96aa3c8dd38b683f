package fragments

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/fragment"
	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[Section]()
	beam.RegisterType(reflect.TypeFor[blendFn]())
}

// Section is a few seconds of a clip to rebuild, with the arguments of [fragment.Blend].
type Section struct {
	// ID is the caller's own, and comes back in the result.
	ID      int
	Frames  fragment.Span
	Recipes [][]fragment.Ingredient
}

// ShardName implements [stage.Sharded].
func (s Section) ShardName() string { return fmt.Sprint(s.ID) }

// Rebuilt is one recipe's version of a frame.
type Rebuilt struct {
	// Picture is for [fragment.Decode].
	Picture []byte
	// SquaredError is its [fragment.SquaredError] against the frame itself.
	SquaredError float64
}

// Blend takes a PCollection<Section> of a query and returns a PCollection<Result> for [LoadSection].
// The query, and the clips that the recipes number, are keys from [extract.Fragments].
func Blend(s beam.Scope, o stage.Options, query string, clips []string, sections beam.PCollection) beam.PCollection {
	s = s.Scope("fragments.Blend")
	return beam.ParDo(s, &blendFn{o.Cache, query, clips}, stage.Shards(s, o, sections))
}

// LoadSection returns a section's frames, each as every recipe rebuilt it.
func LoadSection(ctx context.Context, cache string, r Result) ([][]Rebuilt, error) {
	return store.Load[[][]Rebuilt](ctx, cache, store.Key(r.Key))
}

type blendFn struct {
	Cache, Query string
	Clips        []string
}

func (fn *blendFn) ProcessElement(ctx context.Context, _ int, next func(*Section) bool, emit func(Result)) error {
	ctx = stage.Caller(ctx)
	query, err := extract.LoadFragments(ctx, fn.Cache, fn.Query)
	if err != nil {
		return stage.Fail(err)
	}
	sources := store.KeyOf("sources", fn.Query, fn.Clips, fragment.Version)
	return stage.Each(ctx, stage.All(next), emit, func(s Section) (Result, error) {
		return keep(ctx, fn.Cache, s.ID, store.KeyOf("blend", sources, s), func() ([][]Rebuilt, error) { return fn.rebuild(ctx, query, s) })
	})
}

func (fn *blendFn) rebuild(ctx context.Context, query []fragment.Frame, s Section) ([][]Rebuilt, error) {
	blends, err := fragment.Blend(s.Frames, s.Recipes, func(clip int) ([]fragment.Frame, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return extract.LoadFragments(ctx, fn.Cache, fn.Clips[clip])
	})
	if err != nil {
		return nil, err
	}
	frames := make([][]Rebuilt, s.Frames.End-s.Frames.First)
	for i := range frames {
		truth, err := fragment.Decode(query[s.Frames.First+i].Picture)
		if err != nil {
			return nil, err
		}
		for _, pictures := range blends {
			data, err := fragment.Encode(pictures[i])
			if err != nil {
				return nil, err
			}
			frames[i] = append(frames[i], Rebuilt{data, fragment.SquaredError(pictures[i], truth)})
		}
	}
	return frames, nil
}
