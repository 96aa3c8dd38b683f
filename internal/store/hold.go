package store

import (
	"context"
	"sync"
	"time"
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
	if err := s.disk.write(name); err != nil {
		return nil, s.fault("write", err)
	}
	// The start is compared with times of use, so it has to be rounded as they are.
	began, err := s.disk.touch(name)
	if err != nil {
		return nil, s.fault("write", err)
	}
	renew := func() error { return s.disk.write(name, []byte(began.Format(time.RFC3339Nano))) }
	if err := renew(); err != nil {
		return nil, s.fault("write", err)
	}

	stop := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-time.After(holdRenewal):
				_ = renew() // The next renewal tries again.
			case <-stop:
				_ = s.disk.remove(name) // It lapses otherwise.
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stop)
		renewing.Wait()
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
		text, err := s.disk.read(hold.name)
		if ignoreAbsence(err) != nil {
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
