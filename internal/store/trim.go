package store

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// temporaryLapse is far longer than a write takes: an older temporary file has lost its writer.
const temporaryLapse = time.Hour

// Usage is what a store holds.
type Usage struct {
	Objects int
	Bytes   int64
}

// Usage counts the objects and their bytes.
func (s *Store) Usage(ctx context.Context) (Usage, error) {
	entries, err := s.disk.list(ctx, objects)
	return usageOf(entries), s.fault("list", err)
}

func usageOf(entries []entry) Usage {
	usage := Usage{Objects: len(entries)}
	for _, e := range entries {
		usage.Bytes += e.size
	}
	return usage
}

// Trim evicts the least recently used objects until at most limit bytes remain,
// and returns what is left. That is more than the limit if running jobs need it
// (see Hold). A limit of 0 clears the store. Trim deletes only the store's own
// files, whatever else lies at the location.
func (s *Store) Trim(ctx context.Context, limit int64) (Usage, error) {
	if limit < 0 {
		return Usage{}, fmt.Errorf("cache %s: the size limit %d is negative", s.location, limit)
	}
	if _, err := s.sweep(ctx, temporaries, temporaryLapse); err != nil {
		return Usage{}, err
	}
	entries, err := s.disk.list(ctx, objects)
	if err != nil {
		return Usage{}, s.fault("list", err)
	}
	// Holds are read after the listing, so a job that they miss began after it.
	heldSince, err := s.oldestHold(ctx)
	if err != nil {
		return Usage{}, err
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.used.Compare(b.used) })
	left := usageOf(entries)
	for _, e := range entries {
		withinLimit := limit > 0 && left.Bytes <= limit
		held := !heldSince.IsZero() && !e.used.Before(heldSince)
		if withinLimit || held {
			break
		}
		if err := ctx.Err(); err != nil {
			return left, err
		}
		if used, err := s.disk.lastUse(e.name); err == nil && !used.Equal(e.used) {
			continue // Someone has used it since the listing.
		}
		if err := s.disk.remove(e.name); err != nil {
			return left, s.fault("delete", err)
		}
		left.Objects--
		left.Bytes -= e.size
	}
	return left, nil
}

// sweep removes an area's files that have lain unused for longer than lapse, and returns the others.
func (s *Store) sweep(ctx context.Context, a area, lapse time.Duration) ([]entry, error) {
	entries, err := s.disk.list(ctx, a)
	if err != nil {
		return nil, s.fault("list", err)
	}
	var live []entry
	for _, e := range entries {
		if time.Since(e.used) <= lapse {
			live = append(live, e)
		} else if err := s.disk.remove(e.name); err != nil {
			return nil, s.fault("delete", err)
		}
	}
	return live, nil
}
