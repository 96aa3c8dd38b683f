package recording

import (
	"context"
	"fmt"
	"iter"
	"math"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// shortestStretch, in seconds, bounds the memory for a chunk's stretches. It is a few frames.
	shortestStretch = 0.1
	// stretchSlack, in stretches, keeps rounding from moving a frame across a bound that it lies on.
	stretchSlack = 1e-6
)

// Stretch is a short time of a recording.
type Stretch struct {
	// Start and End are in seconds, and a whole number of stretches from time 0.
	Start, End float64
	// Last is the time of the stretch's last frame.
	Last float64
	// Sums are of the descriptors that were completed in the stretch. A trajectory is completed 0.5 to 0.9 s after
	// it began. For the vector of a window, give [encode.Encoder.Merge] the sums of its stretches.
	Sums encode.Sums
}

// Stretches yields the whole file in stretches of so many seconds, leaving out any in which no frame begins.
func (f File) Stretches(ctx context.Context, features encode.Features, v *encode.Vocabulary, seconds float64) iter.Seq2[Stretch, error] {
	return func(yield func(Stretch, error) bool) {
		if !(seconds >= shortestStretch) || math.IsInf(seconds, 0) {
			yield(Stretch{}, fmt.Errorf("a stretch must last at least %v s, not %v", shortestStretch, seconds))
			return
		}
		var held Stretch // it may go on in the next chunk
		for s, err := range inOrder(ctx, f, func(ctx context.Context, c Chunk) iter.Seq2[Stretch, error] {
			return c.stretches(ctx, features, v, seconds)
		}) {
			if err == nil && held.Sums != nil && s.Start == held.Start {
				simd.Axpy(s.Sums, 1, held.Sums)
			} else if held.Sums != nil && !yield(held, nil) {
				return
			}
			if held = s; err != nil {
				yield(Stretch{}, err)
				return
			}
		}
		if held.Sums != nil {
			yield(held, nil)
		}
	}
}

func (c Chunk) stretches(ctx context.Context, features encode.Features, v *encode.Vocabulary, seconds float64) iter.Seq2[Stretch, error] {
	return func(yield func(Stretch, error) bool) {
		var current Stretch
		encoder, wanted := v.NewEncoder(), true
		deliver := func() bool {
			if wanted && current.End > 0 {
				current.Sums = encoder.Sums()
				encoder, wanted = v.NewEncoder(), yield(current, nil)
			}
			return wanted
		}
		err := describe(ctx, c, features, wholeFile, func() sink[video.Frame, bool] {
			s := describing(features, func(rows matrix.Dense) { encoder.Add(rows) }, deliver)
			add := s.add
			s.add = func(f video.Frame, own bool) bool {
				number := math.Floor(f.Time/seconds + stretchSlack)
				if own && number*seconds != current.Start && !deliver() {
					return false
				}
				if own {
					current = Stretch{Start: number * seconds, End: (number + 1) * seconds, Last: f.Time}
				}
				return add(f, own)
			}
			return s
		}, func(_ int, _ bool, fault error) error { return c.blame(fault) })
		if err != nil && wanted {
			yield(Stretch{}, err)
		}
	}
}
