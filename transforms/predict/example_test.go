package predict_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // opens no port

	"example.com/kinema/features/synth"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/predict"
	"example.com/kinema/transforms/stage"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(dir) }()
	clip := filepath.Join(dir, "clip.avi")
	_ = synth.Clip{Action: "walk", Person: 40}.Save(ctx, clip)

	o := stage.Options{Cache: dir}
	m, _ := model.Load("../../testdata/format1/root.kinema")
	key, _ := predict.Prepare(ctx, o.Cache, m)

	beam.Init()
	p, s := beam.NewPipelineWithRoot()
	files := beam.Create(s, extract.File{Path: clip, Clips: []extract.Clip{{ID: 1}}})
	collected := stage.Collect[predict.Results](s, o.Cache, predict.Features(s, o, key, extract.Motion(s, o, files)))
	_, _ = direct.Execute(ctx, p)

	results, err := collected(ctx)
	fmt.Println(m.Classes[results[0].Answers[0].Class], err)
	// Output: walk <nil>
}
