package solve_test

import (
	"reflect"
	"testing"

	"example.com/kinema/learn/hcrf"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/transforms/solve"
)

func TestLikelihoodIsTheSameForEveryShardCount(t *testing.T) {
	ctx, cache := t.Context(), t.TempDir()
	for _, blocks := range []int{1, 2, 11, 45} {
		p := solve.Likelihood[signs]{Examples: signs{N: blocks}}
		var want *hcrf.State
		for _, shards := range []int{1, 2, 3, 4, 7, 8, 16, 100} {
			state, err := p.Start(ctx, cache)
			for err == nil && !p.Progress(state).Done {
				var found []hcrf.Loss
				for i := range shards {
					some, err := p.Search(ctx, cache, state, solve.Shard{Index: i, Count: shards})
					if found = append(found, some...); err != nil || len(some) > 1 {
						t.Fatalf("a shard returned %d gradients, and %v", len(some), err)
					}
				}
				err = p.Step(ctx, cache, state, found)
			}
			if want == nil {
				want = state
			}
			if err != nil || state.Status != mmhcrf.Converged || !reflect.DeepEqual(state, want) {
				t.Fatalf("%d blocks in %d shards: %+v, %v; want %+v", blocks, shards, state, err, want)
			}
		}
	}
}
