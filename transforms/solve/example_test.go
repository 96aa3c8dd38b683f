package solve_test

import (
	"context"
	"fmt"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // opens no port

	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/transforms/solve"
	"example.com/kinema/transforms/stage"
)

// signs are examples of one's own: to tell the numbers 1 to N from their negatives.
type signs struct{ N int }

func init() { solve.Register(solve.Latent[signs]{}) }

func (p signs) Blocks() int { return p.N }

func (signs) Block(_ context.Context, _ string, i int) ([]mmhcrf.Example, error) {
	x := float32(i + 1)
	return []mmhcrf.Example{{Root: [][]float32{{-x}}, Class: 0}, {Root: [][]float32{{x}}, Class: 1}}, nil
}

func (signs) Start(context.Context, []mmhcrf.Example) (*mmhcrf.State, error) {
	return mmhcrf.Start(mmhcrf.Weights{Root: matrix.New(2, 1)}, mmhcrf.Options{})
}

func Example() {
	ctx := context.Background()
	cache, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(cache) }()
	beam.Init()

	checkpoint, _ := solve.Prepare(ctx, cache, solve.Latent[signs]{Examples: signs{N: 10}})
	for !checkpoint.Done {
		p, s := beam.NewPipelineWithRoot()
		later := solve.Rounds(s, stage.Options{Cache: cache, Shards: 3}, 5, beam.Create(s, checkpoint))
		collected := stage.Collect[solve.Checkpoint](s, cache, later)
		if _, err := direct.Execute(ctx, p); err != nil {
			panic(err)
		}
		all, _ := collected(ctx)
		checkpoint = all[0]
	}
	state, _ := solve.State[mmhcrf.State](ctx, cache, checkpoint)
	fmt.Printf("%s %.2f\n", state.Status, state.Weights.Root.Data)
	// Output: converged [-0.50 0.50]
}
