package recording

import (
	"context"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/fragment"
)

// Fragments gives done each range's frames within the chunk, as package fragment describes them.
func (c Chunk) Fragments(ctx context.Context, ranges []dataset.Range, done Done[[]fragment.Frame]) error {
	frames := fragment.Describe(c.sightings(ctx, c.span.Start, true), len(c.file.Boxes) > 0, c.wants(ranges))
	when := func(f fragment.Frame) (int, float64) { return f.Index, f.Time }
	return cut(c.span, frames, when, ranges, gather[fragment.Frame], done)
}
