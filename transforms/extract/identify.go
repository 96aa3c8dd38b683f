package extract

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/stage"
)

func init() {
	register.DoFn4x1[context.Context, int, func(*File) bool, func(Features), error](&identifyFn{})
}

// Identify decodes and stores nothing. Its keys are equal for clips that are the same range of the same bytes.
func Identify(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	s = s.Scope("extract.Identify")
	return beam.ParDo(s, &identifyFn{o.Cache}, stage.Shards(s, o, files))
}

type identifyFn struct{ Cache string }

func (fn *identifyFn) ProcessElement(ctx context.Context, _ int, next func(*File) bool, emit func(Features)) error {
	ctx = stage.Caller(ctx)
	return recipe{name: func(File) store.Key { return "" }}.process(ctx, fn.Cache, next, emit)
}
