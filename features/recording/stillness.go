package recording

import (
	"context"
	"math"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// stillnessSeconds is how much of a range tells how still it is: enough to outweigh a bout's ragged start.
const stillnessSeconds = 6

// Stillness gives done the share of each range's first seconds that is still, by the two tests of [Window.Still].
// The ranges must begin in this chunk. They are followed past its end, so that no other is needed.
func (c Chunk) Stillness(ctx context.Context, features encode.Features, ranges []dataset.Range, done Done[float64]) error {
	c.span.End = 0
	earliest, layout := math.Inf(1), features.Layout()
	for _, r := range ranges {
		earliest = min(earliest, c.startOf(r))
	}
	type watched = figure.Watched[video.Frame]
	frames := figure.Watch(c.frames(ctx, features.Reading(), earliest), func(f video.Frame) video.Frame { return f })
	when := func(w watched) (int, float64) { return w.Item.Index, w.Item.Time }
	return cut(c.span, frames, when, ranges, func() sink[watched, float64] {
		var seen, still, moving, first, seconds float64
		describer := features.Start(func(rows matrix.Dense) { moving += float64(layout.Complete(rows)) })
		return sink[watched, float64]{
			add: func(w watched, _ bool) bool {
				if seen++; seen == 1 {
					first = w.Item.Time
				}
				if w.Still {
					still++
				}
				describer.Add(w.Item)
				seconds = w.Item.Time - first
				return seconds < stillnessSeconds
			},
			end: func(bool) float64 {
				// In under a second no trajectory may have been completed, however much moves.
				if describer.Close(); seconds >= 1 && moving < fewestMoving*seconds {
					return 1
				}
				return still / seen
			},
		}
	}, done)
}
