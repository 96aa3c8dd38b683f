package solve

import (
	"context"
	"math/bits"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/hcrf"
	"example.com/kinema/learn/mmhcrf"
)

func init() { Register(Likelihood[*Frames]{}) }

// Likelihood is the [Problem] of training a hidden CRF by conditional likelihood. Its search is the gradient.
// It takes the same Examples as [Latent], and begins at the weights and options of their first state.
//
// The blocks' losses are added by halves, and by halves again, whichever worker does it. A shard takes one whole branch
// of that tree and returns one gradient, so the shards that have work are the largest power of two among them.
type Likelihood[E Examples] struct{ Examples E }

// Version implements [Problem].
func (Likelihood[E]) Version() int { return hcrf.Version }

// Start implements [Problem].
func (p Likelihood[E]) Start(ctx context.Context, cache string) (*hcrf.State, error) {
	first, err := Latent[E](p).Start(ctx, cache)
	if err != nil {
		return nil, err
	}
	return hcrf.Start(first.Weights, first.Options)
}

// Search implements [Problem].
func (p Likelihood[E]) Search(ctx context.Context, cache string, state *hcrf.State, shard Shard) ([]hcrf.Loss, error) {
	if shard.Count = 1 << (bits.Len(uint(shard.Count)) - 1); shard.Index >= shard.Count {
		return nil, nil
	}
	blocks, err := Latent[E](p).blocks(ctx, cache, shard)
	if err != nil {
		return nil, err
	}
	n := p.Examples.Blocks()
	first, _ := shard.Of(n)
	loss, err := sumByHalves(ctx, n, shard, func(i int) (hcrf.Loss, error) { return hcrf.Evaluate(ctx, &state.Weights, blocks[i-first]) })
	return []hcrf.Loss{loss}, err
}

// Step implements [Problem].
func (Likelihood[E]) Step(ctx context.Context, _ string, state *hcrf.State, found []hcrf.Loss) error {
	loss, err := sumByHalves(ctx, len(found), Shard{0, 1}, func(i int) (hcrf.Loss, error) { return found[i], nil })
	if err != nil {
		return err
	}
	return state.Step(loss)
}

// Progress implements [Problem].
func (Likelihood[E]) Progress(state *hcrf.State) Progress {
	return Latent[E]{}.Progress(&mmhcrf.State{Report: state.Report})
}

// sumByHalves adds the terms that a shard has among n.
func sumByHalves(ctx context.Context, n int, shard Shard, term func(i int) (hcrf.Loss, error)) (hcrf.Loss, error) {
	switch first, end := shard.Of(n); end - first {
	case 0:
		return hcrf.Loss{}, nil
	case 1:
		return term(first)
	}
	halves, err := parallel.Map(ctx, []int{0, 1}, func(half int) (hcrf.Loss, error) {
		return sumByHalves(ctx, n, Shard{2*shard.Index + half, 2 * shard.Count}, term)
	})
	if err != nil {
		return hcrf.Loss{}, err
	}
	halves[0].Add(halves[1])
	return halves[0], nil
}
