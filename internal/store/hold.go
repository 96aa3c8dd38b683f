package store

import (
	"context"
	"sync"
	"time"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/parallel"
)

// A hold is a file that contains the time it began and is written again while
// its job lives. Unlike a lock, that works on any shared storage.
const (
	holdRenewal = 5 * time.Second
	holdLapse   = time.Minute // Twelve renewals, so that a busy machine keeps its holds.
)

// Hold marks a running job until release is called: Trim spares every object
// used since the oldest live hold began. The hold of a process that has died
// lapses after a minute. Release may be called more than once.
func (s *Store) Hold(ctx context.Context) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	name := holds.newName()
	began, err := s.medium.now(ctx, name)
	if err != nil {
		return nil, s.fault("write", err)
	}
	renew := func(ctx context.Context) error {
		return s.medium.write(ctx, name, []byte(began.Format(time.RFC3339Nano)))
	}
	if err := renew(ctx); err != nil {
		return nil, s.fault("write", err)
	}

	stop := parallel.Every(ctx, holdRenewal, func(held context.Context) { _ = renew(held) }) // After a failure, the next tries again.
	return sync.OnceFunc(func() {
		stop()
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), holdRenewal)
		defer cancel()
		_ = s.medium.remove(brief, name) // It lapses otherwise.
	}), nil
}

// oldestHold returns when the oldest live hold began, or the zero time if there is none.
func (s *Store) oldestHold(ctx context.Context) (time.Time, error) {
	live, err := s.sweep(ctx, holds, holdLapse)
	if err != nil {
		return time.Time{}, err
	}
	var oldest time.Time
	for _, hold := range live {
		text, _, err := s.medium.read(ctx, hold.name)
		if files.IgnoreAbsence(err) != nil {
			return time.Time{}, s.fault("read", err)
		}
		began, err := time.Parse(time.RFC3339Nano, string(text))
		if err != nil {
			began = hold.used // It is being taken or released at this moment.
		}
		if oldest.IsZero() || began.Before(oldest) {
			oldest = began
		}
	}
	return oldest, nil
}
