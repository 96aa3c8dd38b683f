package recording

import (
	"context"
	"errors"
	"iter"
	"math"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// descriptorLead, in seconds, is twice as long as a trajectory, so that those which cross into a chunk are whole.
const descriptorLead = 2

// describe gives each range's frames to a sink. A range that began in an earlier chunk has a lead-in. No
// frame before a range's start reaches its sink, so a range within one chunk is described as a clip of its own.
func describe[V any](ctx context.Context, c Chunk, features encode.Features, ranges []dataset.Range, start func() sink[video.Frame, V], done Done[V]) error {
	earliest, led := math.Inf(1), make([]dataset.Range, len(ranges))
	for i, r := range ranges {
		r.Start = max(r.Start, c.span.Start-descriptorLead)
		earliest, led[i] = min(earliest, c.startOf(r)), r
	}
	when := func(f video.Frame) (int, float64) { return f.Index, f.Time }
	return cut(c.span, c.frames(ctx, features.Reading(), earliest), when, led, start, done)
}

// describing returns a sink that passes on the rows which end in the chunk's own frames. Those
// that are under way at the chunk's end are left to the next chunk's lead-in.
func describing[V any](features encode.Features, emit func(matrix.Dense), result func() V) sink[video.Frame, V] {
	counting := false
	describer := features.Start(func(rows matrix.Dense) {
		if counting {
			emit(rows)
		}
	})
	return sink[video.Frame, V]{
		add: func(f video.Frame, own bool) bool {
			counting = own
			describer.Add(f)
			return true
		},
		end: func(complete bool) V {
			if complete {
				describer.Close()
			}
			return result()
		},
	}
}

// Encode gives done an encoder of each range's descriptors within the chunk. A range's vector is that
// encoder's if it touches one chunk, and otherwise that of its chunks' sums, merged in order.
func (c Chunk) Encode(ctx context.Context, features encode.Features, v *encode.Vocabulary, ranges []dataset.Range, done Done[*encode.Encoder]) error {
	return describe(ctx, c, features, ranges, func() sink[video.Frame, *encode.Encoder] {
		encoder := v.NewEncoder()
		return describing(features, encoder.Add, func() *encode.Encoder { return encoder })
	}, done)
}

// Sample gives done what a new sampler draws from the descriptors of so many frames from the start of each
// range. The ranges must begin in this chunk. They are followed past its end, so that no other is needed.
func (c Chunk) Sample(ctx context.Context, features encode.Features, frames int, sampler func() *encode.Sampler, ranges []dataset.Range, done Done[matrix.Dense]) error {
	c.span.End = 0
	return describe(ctx, c, features, ranges, func() sink[video.Frame, matrix.Dense] {
		drawn, seen := sampler(), 0
		s := describing(features, drawn.Add, drawn.Rows)
		add := s.add
		s.add = func(f video.Frame, own bool) bool {
			seen++
			return add(f, own) && seen < frames
		}
		return s
	}, done)
}

// Vector encodes the whole file.
func (f File) Vector(ctx context.Context, features encode.Features, v *encode.Vocabulary) ([]float32, error) {
	var total *encode.Encoder
	for share, err := range inOrder(ctx, f, func(ctx context.Context, c Chunk) iter.Seq2[encoded, error] { return c.encoded(ctx, features, v) }) {
		switch {
		case err != nil:
			return nil, err
		case share.whole:
			return share.Vector(), nil
		case total == nil:
			total = v.NewEncoder()
		}
		total.Merge(share.Sums())
	}
	if total == nil {
		return nil, &video.Error{Path: f.Path, Err: ErrNoFrame}
	}
	return total.Vector(), nil
}

// encoded is a chunk's share of its file's vector.
type encoded struct {
	*encode.Encoder
	whole bool
}

func (c Chunk) encoded(ctx context.Context, features encode.Features, v *encode.Vocabulary) iter.Seq2[encoded, error] {
	return func(yield func(encoded, error) bool) {
		if err := c.Encode(ctx, features, v, wholeFile, func(_ int, e *encode.Encoder, fault error) error {
			if fault == nil {
				yield(encoded{e, c.span == dataset.Range{}}, nil)
			}
			return c.blame(fault)
		}); err != nil {
			yield(encoded{}, err)
		}
	}
}

// blame turns a chunk's fault in [wholeFile] into the file's.
func (c Chunk) blame(fault error) error {
	if fault == nil || errors.Is(fault, ErrNoFrame) {
		return nil
	}
	return &video.Error{Path: c.file.Path, Err: fault}
}
