package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
)

// A ticket is a file in the cache that exists for as long as the driver wants a cluster's job. It is the one channel
// between them that every runner has. Workers stop when it goes, which Beam's job server cannot make them do.
// Beside it each worker keeps a tally: a file whose length is the number of items that it has finished, so that one
// listing reads them all. No result depends on a tally.
type ticket struct {
	Cache, Job string
	// Build is the driver's version.
	Build string
}

// pollEvery is how often either side looks. Cloud Storage allows one write a second to an object.
var pollEvery = 2 * time.Second

const (
	// tidyTime bounds what is done after a job has ended or been interrupted.
	tidyTime = 20 * time.Second
	// abandonedAfter is the age at which a file is taken to be that of a driver that was killed.
	abandonedAfter = 30 * 24 * time.Hour
)

func newTicket(cache string) ticket {
	// Dataflow allows lower-case letters, digits and hyphens in a job's name.
	name := fmt.Sprintf("kinema-%s-%.8s", time.Now().UTC().Format("20060102-150405"), strings.ToLower(rand.Text()))
	return ticket{Cache: cache, Job: name, Build: build()}
}

func build() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return ""
}

func (t ticket) folder() string   { return files.Join(t.Cache, "kinema-jobs") }
func (t ticket) location() string { return files.Join(t.folder(), t.Job) }

// issue writes the ticket, and passes the workers' ticks on to ctx until it is withdrawn.
func (t ticket) issue(ctx context.Context) (withdraw func(), err error) {
	if err := files.MakeFolder(ctx, t.folder()); err != nil {
		return nil, err
	}
	if err := files.Create(ctx, t.location(), nil); err != nil {
		return nil, err
	}
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for reported := int64(0); pause(watching); {
			for total := t.total(watching); reported < total; reported++ {
				progress.Tick(ctx)
			}
		}
	})
	return sync.OnceFunc(func() {
		stop()
		watcher.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
		defer cancel()
		_ = files.Remove(ctx, t.location())
		all, _ := files.List(ctx, t.folder())
		for _, file := range all {
			if t.owns(file) || strings.HasPrefix(files.Base(file.Location), "kinema-") && time.Since(file.Modified) > abandonedAfter {
				_ = files.Remove(ctx, file.Location) // a later job tries again
			}
		}
	}), nil
}

func (t ticket) owns(file files.Info) bool {
	return strings.HasPrefix(files.Base(file.Location), t.Job)
}

// total returns how many items all workers have finished, or 0 if that cannot be read just now.
func (t ticket) total(ctx context.Context) (n int64) {
	all, _ := files.List(ctx, t.folder())
	for _, file := range all {
		if t.owns(file) {
			n += file.Size
		}
	}
	return n
}

// follow returns the context for a worker's part in the job. It counts ticks, and ends when the ticket goes.
func (t ticket) follow(ctx context.Context) context.Context {
	ctx, stop := context.WithCancelCause(ctx)
	if mine := build(); mine != t.Build {
		// It would store its own version's results under the names of the driver's.
		stop(fmt.Errorf("a worker is version %s, but the program that sent the job is %s", mine, t.Build))
	}
	wanted := func() bool {
		if _, err := files.Stat(ctx, t.location()); errors.Is(err, fs.ErrNotExist) {
			stop(fmt.Errorf("the job was cancelled, or a worker does not see the cache %s", t.Cache))
		}
		return ctx.Err() == nil
	}
	wanted()
	var finished atomic.Int64
	go func() {
		defer store.Forget(t.Cache)
		tally, written := t.location()+"."+rand.Text(), int64(0)
		for pause(ctx) && wanted() {
			if n := finished.Load(); n > written && writeTally(ctx, tally, n) == nil {
				written = n
			}
		}
	}()
	return progress.With(ctx, func() { finished.Add(1) })
}

func writeTally(ctx context.Context, location string, n int64) error {
	return files.Write(ctx, location, func(w io.Writer) error {
		_, err := w.Write(make([]byte, n))
		return err
	})
}

// pause waits until the next poll is due, and reports whether ctx is still live.
func pause(ctx context.Context) bool {
	select {
	case <-time.After(pollEvery):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
