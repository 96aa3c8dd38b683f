// Package solve trains max-margin hidden CRFs on Beam. A round fans the latent argmax out over
// shards of the examples, runs the dual solver as one central stage, and writes a checkpoint.
//
// Beam has no loops, so a job holds a set number of rounds and the caller submits jobs until
// every problem is solved. Several problems advance in the same rounds.
package solve

import (
	"context"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/transforms/stage"
)

// Problem says how workers get a training set, with whatever latent structure it has. Its exported
// fields must determine the examples, and be fit for encoding/json and encoding/gob.
type Problem interface {
	// Blocks returns the number of pieces, such as clips, that the examples come in.
	Blocks() int
	// Block returns the examples of one piece. A worker asks once and keeps them.
	Block(ctx context.Context, cache string, i int) ([]mmhcrf.Example, error)
	// Start returns the solver's first state, given every example.
	Start(ctx context.Context, examples []mmhcrf.Example) (*mmhcrf.State, error)
}

// Register lets workers receive problems of the same type as this one. Call it from init.
func Register(p Problem) { gob.Register(p) }

// Checkpoint says how far a problem has come. The problem and the solver's state are in the cache.
type Checkpoint struct {
	// Problem identifies the problem.
	Problem string
	// Report is the solver's. Its status is empty before the solver has started.
	Report mmhcrf.Report
}

// Done reports whether the solver has stopped.
func (c Checkpoint) Done() bool { return c.Report.Status != "" && c.Report.Status != mmhcrf.Running }

func (c Checkpoint) key(kind string) store.Key { return store.KeyOf(kind, c.Problem, c.Report.Rounds) }

// State returns the solver's state, whose weights are the result once the solver is done.
func (c Checkpoint) State(ctx context.Context, cache string) (*mmhcrf.State, error) {
	state, err := store.Load[mmhcrf.State](ctx, cache, c.key("checkpoint"))
	return &state, err
}

// save writes a state, and then makes it the one to resume from.
func save(ctx context.Context, cache, problem string, state *mmhcrf.State) (Checkpoint, error) {
	c := Checkpoint{Problem: problem, Report: state.Report}
	if err := store.Save(ctx, cache, c.key("checkpoint"), *state); err != nil {
		return c, err
	}
	if err := store.Save(ctx, cache, c.key("weights"), state.Weights); err != nil {
		return c, err
	}
	return c, store.Save(ctx, cache, store.KeyOf("latest", problem), c)
}

// Prepare puts a problem in the cache and returns the checkpoint to go on from:
// the latest that any run left for the same problem, or else its beginning.
func Prepare(ctx context.Context, cache string, p Problem) (Checkpoint, error) {
	key := store.KeyOf("problem", fmt.Sprintf("%T", p), p, mmhcrf.Version)
	if err := store.Save(ctx, cache, key, p); err != nil {
		return Checkpoint{}, err
	}
	latest, err := store.Load[Checkpoint](ctx, cache, store.KeyOf("latest", key))
	if err == nil && store.Has(ctx, cache, latest.key("checkpoint")) && store.Has(ctx, cache, latest.key("weights")) {
		return latest, nil
	}
	return Checkpoint{Problem: string(key)}, nil
}

// Rounds takes a PCollection<Checkpoint> from [Prepare] or an earlier job, and returns
// the PCollection<Checkpoint> of n rounds later. Solved problems pass through.
func Rounds(s beam.Scope, o stage.Options, n int, checkpoints beam.PCollection) beam.PCollection {
	s = s.Scope("solve.Rounds")
	checkpoints = beam.ParDo(s, &startFn{o}, checkpoints)
	for i := range n {
		round := s.Scope(fmt.Sprint("round ", i+1))
		tasks := beam.GroupByKey(round, beam.ParDo(round, &fanOutFn{o}, checkpoints))
		findings := beam.GroupByKey(round, beam.ParDo(round, &argmaxFn{o}, tasks))
		checkpoints = beam.ParDo(round, &ascendFn{o}, findings)
	}
	return checkpoints
}

// A shard is a run of a problem's blocks: number Index of Count.
type shard struct{ Index, Count int }

var whole = shard{0, 1}

func loadProblem(ctx context.Context, cache, problem string) (Problem, error) {
	key := store.Key(problem)
	return store.Remember(cache, key, func() (Problem, error) { return store.Load[Problem](ctx, cache, key) })
}

// examples returns a shard's examples. The shards in order make up the whole.
func examples(ctx context.Context, cache, problem string, s shard) ([]mmhcrf.Example, error) {
	p, err := loadProblem(ctx, cache, problem)
	if err != nil {
		return nil, err
	}
	first, end := p.Blocks()*s.Index/s.Count, p.Blocks()*(s.Index+1)/s.Count
	blocks := make([][]mmhcrf.Example, end-first)
	err = parallel.For(ctx, len(blocks), func(i int) (err error) {
		blocks[i], err = store.Remember(cache, store.KeyOf("block", problem, first+i), func() ([]mmhcrf.Example, error) {
			return p.Block(ctx, cache, first+i)
		})
		return err
	})
	return slices.Concat(blocks...), err
}
