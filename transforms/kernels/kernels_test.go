package kernels_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // opens no port

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/stage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compute returns the whole matrix, and how many of its blocks were new.
func compute(ctx context.Context, cache string, m kernels.Matrix) (matrix.Dense, int) {
	beam.Init()
	p, s := beam.NewPipelineWithRoot()
	stored := stage.Collect[kernels.Stored](s, cache, kernels.Compute(s, stage.Options{Cache: cache, Shards: 3}, beam.CreateList(s, m.Blocks())))
	must(direct.Execute(ctx, p))
	return must(m.Whole(ctx, cache)), len(slices.DeleteFunc(must(stored(ctx)), func(s kernels.Stored) bool { return s.Cached }))
}

func Example() {
	ctx, cache := context.Background(), must(os.MkdirTemp("", ""))
	defer func() { _ = os.RemoveAll(cache) }()
	x := must(kernels.PutRows(ctx, cache, [][]float32{{0, 0}, {1, 2}, {4, 0}}, nil))
	sums, _ := compute(ctx, cache, kernels.Matrix{Distance: kernel.L1, X: x})
	fmt.Println(sums.RowViews())
	// Output: [[0 3 4] [3 0 5] [4 5 0]]
}

func TestBlocksEqualTheWholeAndSurviveGrowth(t *testing.T) {
	ctx, cache, random := t.Context(), t.TempDir(), rand.New(rand.NewPCG(1, 1))
	values := matrix.New(2*557, 37)
	for i := range values.Data {
		values.Data[i] = random.Float32()
	}
	x, z := values.RowViews()[:557], values.RowViews()[557:]
	for _, d := range kernel.Distances {
		m := kernels.Matrix{Distance: d, X: must(kernels.PutRows(ctx, cache, x[:530], nil))}
		if got, fresh := compute(ctx, cache, m); fresh != 6 || !slices.Equal(got.Data, must(kernel.Whole(ctx, d, x[:530], nil)).Data) {
			t.Errorf("%s: the %d blocks differ from the whole", d, fresh)
		}
		m.X = must(kernels.PutRows(ctx, cache, x, nil))
		if _, fresh := compute(ctx, cache, m); fresh != 3 {
			t.Errorf("%s: %d blocks were computed for a few more rows", d, fresh)
		}
		m.X, m.Z = m.X.First(301), must(kernels.PutRows(ctx, cache, z[:301], nil))
		if got, _ := compute(ctx, cache, m); !slices.Equal(got.Data, must(kernel.Whole(ctx, d, x[:301], z[:301])).Data) {
			t.Errorf("%s: the weighted blocks differ from the whole", d)
		}
	}
}
