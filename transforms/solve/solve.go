// Package solve runs iterative solvers on Beam. A round fans a search out over shards of the
// examples, takes one step in a central stage, and writes a checkpoint.
//
// Beam has no loops, so a job holds a set number of rounds and the caller submits jobs until every
// problem is solved. Any number of problems, such as the folds and candidates of a cross-validation,
// advance in the same rounds. [Latent] is the problem of a max-margin hidden CRF, and [Trial] that of a kernel machine.
package solve

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/stage"
)

// Problem is a solver with its data, whose state is an S and whose search finds an F for each example. Its exported
// fields must determine its results, and be fit for encoding/json and encoding/gob. S and F must be fit for encoding/gob.
type Problem[S, F any] interface {
	// Version changes whenever the same fields would lead to other states.
	Version() int
	// Start returns the first state, which may be the last.
	Start(ctx context.Context, cache string) (*S, error)
	// Search does the part of a round that is independent for each example.
	Search(ctx context.Context, cache string, state *S, shard Shard) ([]F, error)
	// Step does the rest, given what all shards found, in their order.
	Step(ctx context.Context, cache string, state *S, found []F) error
	// Progress says how far a state has come.
	Progress(state *S) Progress
}

// Progress is how far a solver has come.
type Progress struct {
	// Done is whether it has stopped, and Converged whether that was not at a limit.
	Done, Converged bool
	// Gap is its relative duality gap, if it has one.
	Gap float64
}

// Shard is piece number Index of Count.
type Shard struct{ Index, Count int }

// Of returns the shard's range among n items.
func (s Shard) Of(n int) (first, end int) { return n * s.Index / s.Count, n * (s.Index + 1) / s.Count }

// Checkpoint names a problem's state in the cache.
type Checkpoint struct {
	// Kind is the problem's type, and Problem identifies it.
	Kind, Problem string
	// Started is whether there is a state yet, and Rounds how many steps led to it.
	Started bool
	Rounds  int
	Progress
}

func (c Checkpoint) key() store.Key { return store.KeyOf("checkpoint", c.Problem, c.Rounds) }

// State returns the state at a checkpoint.
func State[S any](ctx context.Context, cache string, c Checkpoint) (*S, error) {
	state, err := store.Load[S](ctx, cache, c.key())
	return &state, err
}

// Prepare puts a problem in the cache and returns the checkpoint to go on from:
// the latest that any run left for the same problem, or else its beginning.
func Prepare[P Problem[S, F], S, F any](ctx context.Context, cache string, p P) (Checkpoint, error) {
	kind := reflect.TypeFor[P]().String()
	if kinds[kind] == nil {
		return Checkpoint{}, fmt.Errorf("the problem %s was not registered", kind)
	}
	key := store.KeyOf("problem", kind, p, p.Version())
	if err := store.Save(ctx, cache, key, p); err != nil {
		return Checkpoint{}, err
	}
	return latest(ctx, cache, Checkpoint{Kind: kind, Problem: string(key)})
}

// latest returns the newest checkpoint of c's problem whose state the cache holds.
func latest(ctx context.Context, cache string, c Checkpoint) (Checkpoint, error) {
	return furthest(ctx, cache, Checkpoint{Kind: c.Kind, Problem: c.Problem})
}

// furthest returns c, or a later checkpoint if another attempt at the same problem has left one.
func furthest(ctx context.Context, cache string, c Checkpoint) (Checkpoint, error) {
	newest, err := store.Load[Checkpoint](ctx, cache, store.KeyOf("latest", c.Problem))
	if errors.Is(err, store.ErrMissing) {
		return c, nil
	} else if err != nil || c.Started && newest.Rounds <= c.Rounds {
		return c, err
	}
	if held, err := store.Contains(ctx, cache, newest.key()); !held {
		return c, err
	}
	return newest, nil
}

// A kind runs the problems of one type, so that the stages need not know it.
type kind interface {
	start(ctx context.Context, cache string, c Checkpoint) (Checkpoint, error)
	search(ctx context.Context, cache string, c Checkpoint, shard Shard) ([]byte, error)
	step(ctx context.Context, cache string, c Checkpoint, found [][]byte) (Checkpoint, error)
}

var kinds = map[string]kind{}

// Register lets workers run problems of the same type as this one. Call it from init.
func Register[P Problem[S, F], S, F any](P) { kinds[reflect.TypeFor[P]().String()] = typed[P, S, F]{} }

type typed[P Problem[S, F], S, F any] struct{}

func (typed[P, S, F]) problem(ctx context.Context, cache string, c Checkpoint) (P, error) {
	key := store.Key(c.Problem)
	return store.Remember(cache, key, func() (P, error) { return store.Load[P](ctx, cache, key) })
}

// lostError is the error for a state that has left the cache.
type lostError struct{ error }

func (t typed[P, S, F]) load(ctx context.Context, cache string, c Checkpoint) (p P, state *S, err error) {
	if p, err = t.problem(ctx, cache, c); err == nil {
		if state, err = State[S](ctx, cache, c); errors.Is(err, store.ErrMissing) {
			err = lostError{err}
		}
	}
	return p, state, err
}

// save writes a state, makes it the one to resume from, and deletes the one that not even a retry can need.
func (typed[P, S, F]) save(ctx context.Context, cache string, c Checkpoint, p P, state *S) (Checkpoint, error) {
	c.Started, c.Progress = true, p.Progress(state)
	if err := store.Save(ctx, cache, c.key(), *state); err != nil {
		return c, err
	}
	if err := store.Save(ctx, cache, store.KeyOf("latest", c.Problem), c); err != nil {
		return c, err
	}
	return c, store.Remove(ctx, cache, Checkpoint{Problem: c.Problem, Rounds: c.Rounds - 2}.key())
}

func (t typed[P, S, F]) start(ctx context.Context, cache string, c Checkpoint) (Checkpoint, error) {
	p, err := t.problem(ctx, cache, c)
	if err != nil {
		return c, err
	}
	state, err := p.Start(ctx, cache)
	if err != nil {
		return c, err
	}
	return t.save(ctx, cache, c, p, state)
}

func (t typed[P, S, F]) search(ctx context.Context, cache string, c Checkpoint, shard Shard) ([]byte, error) {
	p, state, err := t.load(ctx, cache, c)
	if err != nil {
		return nil, err
	}
	found, err := p.Search(ctx, cache, state, shard)
	if err != nil {
		return nil, err
	}
	return stage.Encode(found)
}

func (t typed[P, S, F]) step(ctx context.Context, cache string, c Checkpoint, coded [][]byte) (Checkpoint, error) {
	p, state, err := t.load(ctx, cache, c)
	if err != nil {
		return c, err
	}
	found := make([][]F, len(coded))
	for i, data := range coded {
		if found[i], err = stage.Decode[[]F](data); err != nil {
			return c, err
		}
	}
	if err := p.Step(ctx, cache, state, slices.Concat(found...)); err != nil {
		return c, err
	}
	c.Rounds++
	return t.save(ctx, cache, c, p, state)
}
