package recording

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/video"
)

// A range may end so far past a file's last frame: people round times up to a whole second.
const spareSeconds, spareFrames = 1, 30

// ErrNoFrame is the fault of a range that has no frame in a chunk.
var ErrNoFrame = errors.New("no frame lies in the range")

var wholeFile = []dataset.Range{{}}

// Done takes a chunk's share of the i-th range's features, or the fault that there is none
// for, which does not name the file. An error that it returns ends the work.
type Done[V any] func(i int, share V, fault error) error

// Touched returns the places, among all of a file's chunks, of those that hold frames of a range, or else the range's fault.
func Touched(chunks []Chunk, r dataset.Range) (places []int, fault error) {
	index := chunks[0].index
	if index == nil || len(index.Times) == 0 {
		return []int{0}, nil
	}
	first, end := numbers(index, r)
	for i, c := range chunks {
		if from, to := numbers(index, c.span); max(first, from) < min(end, to) {
			places = append(places, i)
		}
	}
	if places == nil {
		return nil, ErrNoFrame
	}
	last := len(index.Times) - 1
	return places, overrun(r, last, index.Times[last])
}

// numbers returns the numbers of a range's first frame and of the one after its last.
func numbers(index *video.Index, r dataset.Range) (first, end int) {
	first, end = max(r.StartFrame, index.Before(r.Start)), len(index.Times)
	if r.End > 0 {
		end = index.Before(r.End)
	}
	if r.EndFrame > 0 {
		end = min(end, r.EndFrame)
	}
	return first, end
}

// startOf returns a time at or before a range's first frame.
func (c Chunk) startOf(r dataset.Range) float64 {
	if c.index == nil || len(c.index.Times) == 0 {
		return r.Start
	}
	return max(r.Start, c.index.Times[min(max(r.StartFrame, 0), len(c.index.Times)-1)])
}

// overrun returns the fault of a range that runs well past a file's last frame.
func overrun(r dataset.Range, index int, time float64) error {
	end := time + time/math.Max(float64(index), 1) // the last frame is shown for a while too
	if r.End <= end+spareSeconds && r.EndFrame <= index+1+spareFrames {
		return nil
	}
	return fmt.Errorf("the range runs past the end of the file, which has %d frames and lasts %.1f s", index+1, end)
}

// A sink turns the frames of one range in one chunk, of type T, into features of type V.
type sink[T, V any] struct {
	// add takes a frame of the chunk's own, or of its lead-in. It returns false once it has had enough.
	add func(frame T, own bool) bool
	// end returns the features. The range goes on in the next chunk unless it is complete.
	end func(complete bool) V
}

// A cutting is a range that has not yet ended.
type cutting[T, V any] struct {
	dataset.Range
	place int
	sink  *sink[T, V] // once it has had a frame
	owns  bool        // a frame of the chunk's own
}

// cut reads frames as far as the ranges need within a chunk's span, gives each range's to a sink of its own, and calls done as each ends.
func cut[T, V any](span dataset.Range, frames iter.Seq2[T, error], when func(T) (index int, time float64),
	ranges []dataset.Range, start func() sink[T, V], done Done[V],
) error {
	finish := func(c *cutting[T, V], complete bool, fault error) error {
		var share V
		if fault == nil && c.owns {
			share = c.sink.end(complete)
		} else if fault == nil {
			fault = ErrNoFrame
		}
		return done(c.place, share, fault)
	}
	open := make([]*cutting[T, V], len(ranges))
	for i, r := range ranges {
		open[i] = &cutting[T, V]{Range: r, place: i}
	}
	var index int
	var time float64
	var damage *video.Error
	for frame, err := range frames {
		if errors.As(err, &damage) {
			break
		} else if err != nil {
			return err
		}
		index, time = when(frame)
		for i, c := range open {
			complete := c.Past(index, time)
			more := !complete && !span.Past(index, time)
			if more && c.Contains(index, time) {
				if c.sink == nil {
					c.sink = new(start())
				}
				c.owns = span.Contains(index, time)
				more = c.sink.add(frame, c.owns)
				complete = !more
			}
			if more {
				continue
			}
			if err := finish(c, complete, nil); err != nil {
				return err
			}
			open[i] = nil
		}
		if open = slices.DeleteFunc(open, func(c *cutting[T, V]) bool { return c == nil }); len(open) == 0 {
			break
		}
	}
	for _, c := range open {
		var fault error
		if damage != nil {
			fault = damage.Err
		} else if c.owns {
			fault = overrun(c.Range, index, time)
		}
		if err := finish(c, true, fault); err != nil {
			return err
		}
	}
	return nil
}
