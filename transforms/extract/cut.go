package extract

import (
	"context"
	"errors"
	"iter"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/store"
)

// A cutting is a clip whose features are missing.
type cutting struct {
	dataset.Range
	key    store.Key
	result *Features
}

// A sink turns one clip's frames, of type T, into features of type V.
type sink[T, V any] struct {
	// add returns false once it has had enough.
	add func(T) bool
	// end returns the features, or the clip's fault.
	end func() (V, error)
}

// cut reads a file's frames as far as the last clip needs, gives each clip's to a sink of its own, and stores the features as each ends.
func cut[T, V any](ctx context.Context, cache string, frames iter.Seq2[T, error], when func(T) (index int, time float64), open []*cutting, start func() sink[T, V]) error {
	sinks := map[*cutting]sink[T, V]{}
	finish := func(c *cutting) error {
		s, begun := sinks[c]
		if !begun {
			c.result.Fault = "no frame lies in the range"
			return nil
		}
		delete(sinks, c)
		features, fault := s.end()
		if fault != nil {
			c.result.Fault = fault.Error()
			return nil //nolint:nilerr // a bad clip is a record, not a failure
		}
		c.result.Key = string(c.key)
		return store.Save(ctx, cache, c.key, features)
	}

	open = append([]*cutting(nil), open...)
	for frame, err := range frames {
		if bad, ok := errors.AsType[*video.Error](err); ok {
			for _, c := range open {
				c.result.Fault = bad.Err.Error()
			}
			return nil
		} else if err != nil {
			return err
		}
		index, time := when(frame)
		still := open[:0]
		for _, c := range open {
			more := !c.Past(index, time)
			if c.Contains(index, time) {
				if _, begun := sinks[c]; !begun {
					sinks[c] = start()
				}
				more = sinks[c].add(frame)
			}
			if more {
				still = append(still, c)
			} else if err := finish(c); err != nil {
				return err
			}
		}
		if open = still; len(open) == 0 {
			break
		}
	}
	for _, c := range open {
		if err := finish(c); err != nil {
			return err
		}
	}
	return nil
}
