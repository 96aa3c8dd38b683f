package recording

import (
	"context"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/video"
)

// trackerLead, in seconds, lets the tracker see the empty scene and settle on the figure, and the window on its height.
const trackerLead = 4.5

// Motion yields the motion in every frame of the file.
func (f File) Motion(ctx context.Context) efros.Stream {
	return f.motion(ctx, func(sightings figure.Stream) figure.Stream { return sightings })
}

// MotionInShots is [File.Motion] for a recording that may have cuts. The frame before a cut has no figure, so that
// nothing is measured or averaged across it. Nor has a frame in which the picture stands still, unless those are kept.
func (f File) MotionInShots(ctx context.Context, keepStill bool) efros.Stream {
	return f.motion(ctx, func(sightings figure.Stream) figure.Stream {
		return func(yield func(figure.Sighting, error) bool) {
			for w, err := range figure.Watch(sightings, func(s figure.Sighting) video.Frame { return s.Frame }) {
				if w.BeforeCut || w.Still && !keepStill {
					w.Item = figure.Sighting{Frame: w.Item.Frame}
				}
				if !yield(w.Item, err) {
					return
				}
			}
		}
	})
}

// motion describes the whole file's sightings, as edit leaves them.
func (f File) motion(ctx context.Context, edit func(figure.Stream) figure.Stream) efros.Stream {
	return inOrder(ctx, f, func(ctx context.Context, c Chunk) efros.Stream {
		return func(yield func(efros.Motion, error) bool) {
			var failure error
			for m := range efros.Describe(Withhold(edit(c.sightings(ctx, c.span.Start, false)), &failure), c.wants(wholeFile)) { //nolint:errcheck // it is withheld
				if c.span.Past(m.Index, m.Time) || c.span.Contains(m.Index, m.Time) && !yield(m, nil) {
					return
				}
			}
			if failure != nil {
				yield(efros.Motion{}, failure)
			}
		}
	})
}

// Motion gives done each range's motion within the chunk: the same as [File.Motion] yields for those frames.
func (c Chunk) Motion(ctx context.Context, ranges []dataset.Range, done Done[[]efros.Motion]) error {
	when := func(m efros.Motion) (int, float64) { return m.Index, m.Time }
	return cut(c.span, c.motion(ctx, ranges), when, ranges, gather[efros.Motion], done)
}

// gather returns a sink that keeps the chunk's own frames as they are.
func gather[T any]() sink[T, []T] {
	var frames []T
	return sink[T, []T]{
		add: func(frame T, own bool) bool {
			if own {
				frames = append(frames, frame)
			}
			return true
		},
		end: func(bool) []T { return frames },
	}
}

// motion tracks from the chunk's lead-in whatever the ranges, and describes only their frames.
func (c Chunk) motion(ctx context.Context, ranges []dataset.Range) efros.Stream {
	return efros.Describe(c.sightings(ctx, c.span.Start, false), c.wants(ranges))
}

// wants returns a test for the chunk's own frames within any of the ranges.
func (c Chunk) wants(ranges []dataset.Range) func(index int, time float64) bool {
	return func(index int, time float64) bool {
		return c.span.Contains(index, time) && slices.ContainsFunc(ranges, func(r dataset.Range) bool { return r.Contains(index, time) })
	}
}

// Sightings yields frames with their figures, on one core, from some seconds before a range to the file's end. In
// a long recording the tracker starts just before the range, so its boxes may differ a little from those behind [File.Motion].
func (f File) Sightings(ctx context.Context, r dataset.Range, colour bool) figure.Stream {
	return orIndexed(ctx, f, f.Short().sightings(ctx, 0, colour), func(index *video.Index) figure.Stream {
		c := Chunk{file: f, index: index}
		return c.sightings(ctx, c.startOf(r), colour)
	})
}

func (c Chunk) sightings(ctx context.Context, start float64, colour bool) figure.Stream {
	o := efros.Reading(efros.Rate)
	o.Colour = colour
	return efros.Sight(c.frames(ctx, o, start-trackerLead), c.file.Path, c.file.Boxes)
}
