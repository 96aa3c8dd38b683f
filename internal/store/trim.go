package store

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/kinema/internal/files"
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
	entries, err := s.medium.list(ctx, objects)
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
	entries, err := s.medium.list(ctx, objects)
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
	if !heldSince.IsZero() {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return !e.used.Before(heldSince) })
	}
	for {
		n := 0
		for excess := left.Bytes - limit; n < len(entries) && (excess > 0 || limit == 0); n++ {
			excess -= entries[n].size
		}
		if n == 0 {
			return left, nil
		}
		if err := s.evict(ctx, entries[:n], &left); err != nil {
			return left, s.fault("delete", err)
		}
		entries = entries[n:]
	}
}

// evict removes the objects that nobody has used since they were listed, and takes them off left.
func (s *Store) evict(ctx context.Context, entries []entry, left *Usage) error {
	var mu sync.Mutex
	return files.Each(ctx, len(entries), func(ctx context.Context, i int) error {
		e := entries[i]
		used, err := s.medium.lastUse(ctx, e.name)
		if err == nil {
			if !used.Equal(e.used) {
				return nil
			}
			err = s.medium.remove(ctx, e.name)
		}
		if files.IgnoreAbsence(err) != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		left.Objects--
		left.Bytes -= e.size
		return nil
	})
}

// sweep removes an area's files that have lain unused for longer than lapse, and returns the others.
func (s *Store) sweep(ctx context.Context, a area, lapse time.Duration) ([]entry, error) {
	entries, err := s.medium.list(ctx, a)
	if err != nil {
		return nil, s.fault("list", err)
	}
	var live []entry
	for _, e := range entries {
		if time.Since(e.used) <= lapse {
			live = append(live, e)
		} else if err := s.medium.remove(ctx, e.name); err != nil {
			return nil, s.fault("delete", err)
		}
	}
	return live, nil
}
