package solve

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[Checkpoint]()
	stage.RegisterElement[task]()
	register.DoFn2x2[context.Context, Checkpoint, Checkpoint, error](&startFn{})
	register.DoFn2x0[Checkpoint, func(string, task)](&fanOutFn{})
	register.DoFn3x3[context.Context, string, func(*task) bool, string, task, error](&argmaxFn{})
	register.DoFn3x2[context.Context, string, func(*task) bool, Checkpoint, error](&ascendFn{})
	register.Emitter2[string, task]()
	register.Iter1[task]()
}

// A task is one shard's part in a round. It goes out empty and comes back with labellings, never feature vectors.
type task struct {
	From  Checkpoint
	Shard shard
	Found []mmhcrf.Finding
}

// startFn gives a new problem its first state.
type startFn struct{ Options stage.Options }

func (fn *startFn) ProcessElement(ctx context.Context, c Checkpoint) (_ Checkpoint, err error) {
	defer func() { err = stage.Fail(err) }()
	if c.Report.Status != "" {
		return c, nil
	}
	cache := fn.Options.Cache
	p, err := loadProblem(ctx, cache, c.Problem)
	if err != nil {
		return c, err
	}
	all, err := examples(ctx, cache, c.Problem, whole)
	if err != nil {
		return c, err
	}
	state, err := p.Start(ctx, all)
	if err != nil {
		return c, err
	}
	return save(ctx, cache, c.Problem, state)
}

type fanOutFn struct{ Options stage.Options }

func (fn *fanOutFn) ProcessElement(c Checkpoint, emit func(string, task)) {
	count := max(fn.Options.Shards, 1)
	if c.Done() {
		count = 1
	}
	for i := range count {
		emit(fmt.Sprint(c.Problem, " ", i), task{From: c, Shard: shard{i, count}})
	}
}

// argmaxFn finds the best labellings for one shard's examples.
type argmaxFn struct{ Options stage.Options }

func (fn *argmaxFn) ProcessElement(ctx context.Context, _ string, next func(*task) bool) (_ string, t task, err error) {
	defer func() { err = stage.Fail(err) }()
	if t = stage.All(next)[0]; t.From.Done() {
		return t.From.Problem, t, nil
	}
	cache := fn.Options.Cache
	w, err := store.Load[mmhcrf.Weights](ctx, cache, t.From.key("weights"))
	if err != nil {
		return "", t, err
	}
	some, err := examples(ctx, cache, t.From.Problem, t.Shard)
	if err != nil {
		return "", t, err
	}
	const batch = 32 // neighbouring frames share their context, so one core should take them together
	t.Found = make([]mmhcrf.Finding, len(some))
	err = parallel.For(ctx, (len(some)+batch-1)/batch, func(b int) error {
		for i := b * batch; i < min((b+1)*batch, len(some)); i++ {
			t.Found[i] = w.Search(&some[i])
		}
		return nil
	})
	return t.From.Problem, t, err
}

// ascendFn is the central solver.
type ascendFn struct{ Options stage.Options }

func (fn *ascendFn) ProcessElement(ctx context.Context, problem string, next func(*task) bool) (_ Checkpoint, err error) {
	defer func() { err = stage.Fail(err) }()
	tasks := stage.All(next)
	from, cache := tasks[0].From, fn.Options.Cache
	if from.Done() {
		return from, nil
	}
	found := make([][]mmhcrf.Finding, tasks[0].Shard.Count)
	for _, t := range tasks {
		found[t.Shard.Index] = t.Found
	}
	all, err := examples(ctx, cache, problem, whole)
	if err != nil {
		return from, err
	}
	state, err := from.State(ctx, cache)
	if err != nil {
		return from, err
	}
	if err := state.Step(ctx, all, slices.Concat(found...)); err != nil {
		return from, err
	}
	defer progress.Tick(ctx)
	return save(ctx, cache, problem, state)
}
