package fragments_test

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // opens no port

	"example.com/kinema/features/fragment"
	"example.com/kinema/transforms/fragments"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/stage"
)

func ExampleMatch() {
	ctx := context.Background()
	cache, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(cache) }()

	// Real vectors come from a fragment.Library. These hold one value throughout.
	vector := func(value float32) []float32 { return slices.Repeat([]float32{value}, fragment.Size) }
	library, _ := kernels.PutRows(ctx, cache, [][]float32{vector(0), vector(1), vector(0.5)}, nil)
	queries, _ := kernels.PutRows(ctx, cache, [][]float32{vector(0.875)}, nil)

	beam.Init()
	p, s := beam.NewPipelineWithRoot()
	found := fragments.Match(s, stage.Options{Cache: cache}, fragments.Search{X: library, Count: 2}, beam.Create(s, fragments.Queries{X: queries}))
	collect := stage.Collect[fragments.Result](s, cache, found)
	_, _ = direct.Execute(ctx, p)

	results, _ := collect(ctx)
	fmt.Println(fragments.LoadMatches(ctx, cache, results[0]))
	// Output: [[{1 false 54} {2 false 162}]] <nil>
}
