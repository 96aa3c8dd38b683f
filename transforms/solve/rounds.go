package solve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/meter"
	"example.com/kinema/internal/progress"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[Checkpoint]()
	stage.RegisterElement[task]()
	beam.RegisterType(reflect.TypeFor[startFn]())
	beam.RegisterType(reflect.TypeFor[fanOutFn]())
	beam.RegisterType(reflect.TypeFor[searchFn]())
	beam.RegisterType(reflect.TypeFor[stepFn]())
}

// Rounds takes a PCollection<Checkpoint> from [Prepare] or an earlier job, and returns the PCollection<Checkpoint>
// of n rounds later. Solved problems pass through. One whose state has left the cache comes back at an earlier checkpoint.
// Any stage may run again, or twice at once: a problem that the cache shows to be further on goes on from there.
func Rounds(s beam.Scope, o stage.Options, n int, checkpoints beam.PCollection) beam.PCollection {
	s = s.Scope("solve.Rounds")
	checkpoints = beam.ParDo(s, &startFn{o}, stage.Shards(s, o, checkpoints))
	for i := range n {
		round := s.Scope(fmt.Sprint("round ", i+1))
		found := beam.ParDo(round, &searchFn{o}, beam.GroupByKey(round, beam.ParDo(round, &fanOutFn{o}, checkpoints)))
		checkpoints = beam.ParDo(round, &stepFn{o}, stage.Shards(round, o, found))
	}
	return checkpoints
}

// ShardName implements [stage.Sharded].
func (c Checkpoint) ShardName() string { return c.Problem }

func (c Checkpoint) running() bool { return c.Started && !c.Done }

// A task is one shard's part in a round. It comes back with labellings or proposals, never feature vectors.
type task struct {
	From  Checkpoint
	Shard Shard
	Found []byte // nil if the state was lost
}

// ShardName brings a problem's tasks together in one central stage.
func (t task) ShardName() string { return t.From.Problem }

type startFn struct{ Options stage.Options }

func (fn *startFn) ProcessElement(ctx context.Context, _ int, next func(*Checkpoint) bool, emit func(Checkpoint)) error {
	ctx = stage.Caller(ctx)
	defer meter.CentralSince(time.Now())
	return stage.Each(ctx, stage.All(next), emit, func(c Checkpoint) (Checkpoint, error) {
		c, err := furthest(ctx, fn.Options.Cache, c)
		if err != nil || c.Started {
			return c, err
		}
		c, err = kinds[c.Kind].start(ctx, fn.Options.Cache, c)
		if c.Done {
			progress.Tick(ctx)
		}
		return c, err
	})
}

type fanOutFn struct{ Options stage.Options }

func (fn *fanOutFn) ProcessElement(c Checkpoint, emit func(int, task)) {
	count := 1
	if c.running() {
		count = max(fn.Options.Shards, 1)
	}
	for i := range count {
		emit(i, task{From: c, Shard: Shard{i, count}})
	}
}

type searchFn struct{ Options stage.Options }

func (fn *searchFn) ProcessElement(ctx context.Context, _ int, next func(*task) bool, emit func(task)) error {
	ctx = stage.Caller(ctx)
	return stage.Each(ctx, stage.All(next), emit, func(t task) (_ task, err error) {
		if t.From.running() {
			t.Found, err = kinds[t.From.Kind].search(ctx, fn.Options.Cache, t.From, t.Shard)
		}
		if errors.As(err, &lostError{}) {
			err = nil
		}
		return t, err
	})
}

// stepFn is the central solver.
type stepFn struct{ Options stage.Options }

func (fn *stepFn) ProcessElement(ctx context.Context, _ int, next func(*task) bool, emit func(Checkpoint)) error {
	ctx = stage.Caller(ctx)
	defer meter.CentralSince(time.Now())
	byProblem := map[string][]task{}
	for _, t := range stage.All(next) {
		byProblem[t.From.Problem] = append(byProblem[t.From.Problem], t)
	}
	return stage.Each(ctx, slices.Collect(maps.Values(byProblem)), emit, func(tasks []task) (Checkpoint, error) {
		from, cache := tasks[0].From, fn.Options.Cache
		if !from.running() {
			return from, nil
		}
		if later, err := furthest(ctx, cache, from); err != nil || later.Rounds > from.Rounds {
			return later, err
		}
		found := make([][]byte, tasks[0].Shard.Count)
		for _, t := range tasks {
			if t.From.Rounds == from.Rounds && t.Found != nil {
				found[t.Shard.Index] = t.Found
			}
		}
		if slices.ContainsFunc(found, func(f []byte) bool { return f == nil }) {
			return latest(ctx, cache, from)
		}
		defer progress.Tick(ctx)
		later, err := kinds[from.Kind].step(ctx, cache, from, found)
		if errors.As(err, &lostError{}) {
			return latest(ctx, cache, from)
		}
		return later, err
	})
}
