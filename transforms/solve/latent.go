package solve

import (
	"context"
	"fmt"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/mmhcrf"
)

// Examples says how workers get a training set, with whatever latent structure it has.
type Examples interface {
	// Blocks returns the number of pieces, such as clips, that the examples come in.
	Blocks() int
	// Block returns the examples of one piece. A worker asks once and keeps them.
	Block(ctx context.Context, cache string, i int) ([]mmhcrf.Example, error)
	// Start returns the solver's first state, given every example.
	Start(ctx context.Context, examples []mmhcrf.Example) (*mmhcrf.State, error)
}

// Resumable [Examples] can start from the solution of an earlier set.
type Resumable interface {
	// Earlier returns the key of the state for [mmhcrf.State.Resume], or nothing to start afresh.
	Earlier() string
}

// Latent is the [Problem] of training a max-margin hidden CRF. Its search is the latent argmax.
type Latent[E Examples] struct{ Examples E }

// Version implements [Problem].
func (Latent[E]) Version() int { return mmhcrf.Version }

// load returns a shard's examples. The shards in order make up the whole.
func (p Latent[E]) load(ctx context.Context, cache string, shard Shard) ([]mmhcrf.Example, error) {
	blocks, err := p.blocks(ctx, cache, shard)
	return slices.Concat(blocks...), err
}

func (p Latent[E]) blocks(ctx context.Context, cache string, shard Shard) ([][]mmhcrf.Example, error) {
	id := store.KeyOf("examples", fmt.Sprintf("%T", p), p)
	first, end := shard.Of(p.Examples.Blocks())
	blocks := make([][]mmhcrf.Example, end-first)
	err := parallel.For(ctx, len(blocks), func(i int) (err error) {
		blocks[i], err = store.Remember(cache, store.KeyOf("block", id, first+i), func() ([]mmhcrf.Example, error) {
			return p.Examples.Block(ctx, cache, first+i)
		})
		return err
	})
	return blocks, err
}

// Start implements [Problem].
func (p Latent[E]) Start(ctx context.Context, cache string) (*mmhcrf.State, error) {
	all, err := p.load(ctx, cache, Shard{0, 1})
	if err != nil {
		return nil, err
	}
	if r, ok := any(p.Examples).(Resumable); ok && r.Earlier() != "" {
		earlier, err := store.Load[mmhcrf.State](ctx, cache, store.Key(r.Earlier()))
		if err != nil {
			return nil, err
		}
		return earlier.Resume(all)
	}
	return p.Examples.Start(ctx, all)
}

// Search implements [Problem].
func (p Latent[E]) Search(ctx context.Context, cache string, state *mmhcrf.State, shard Shard) ([]mmhcrf.Finding, error) {
	some, err := p.load(ctx, cache, shard)
	if err != nil {
		return nil, err
	}
	const batch = 32 // neighbouring frames share their context, so one core should take them together
	found := make([]mmhcrf.Finding, len(some))
	return found, parallel.For(ctx, (len(some)+batch-1)/batch, func(b int) error {
		for i := b * batch; i < min((b+1)*batch, len(some)); i++ {
			found[i] = state.Weights.Search(&some[i])
		}
		return nil
	})
}

// Step implements [Problem].
func (p Latent[E]) Step(ctx context.Context, cache string, state *mmhcrf.State, found []mmhcrf.Finding) error {
	all, err := p.load(ctx, cache, Shard{0, 1})
	if err != nil {
		return err
	}
	return state.Step(ctx, all, found)
}

// Progress implements [Problem].
func (Latent[E]) Progress(state *mmhcrf.State) Progress {
	return Progress{Done: state.Status != mmhcrf.Running, Converged: state.Status == mmhcrf.Converged, Gap: state.Gap}
}
