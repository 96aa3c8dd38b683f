package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/parallel"
)

// A lease only saves two runs from doing the same work. The history is safe without it.
const (
	leaseFolder  = "leases"
	leaseRenewal = 10 * time.Second
	leaseLapse   = 2 * time.Minute // long enough for a busy machine, and for clocks that differ a little
)

// A lease is the content of the file with the highest number in its folder.
type lease struct {
	Host    string    `json:"host"`
	Process int       `json:"process"`
	Renewed time.Time `json:"renewed"` // zero once it is released
}

func (l lease) text() []byte {
	text, _ := json.Marshal(l) // nothing in it can fail
	return text
}

func (l lease) live(host string) bool {
	if time.Since(l.Renewed).Abs() > leaseLapse {
		return false
	}
	if l.Host != host {
		return true
	}
	process, err := os.FindProcess(l.Process)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// Lease opens the registry for a run that will change it. Until release is called, other calls get [ErrBusy].
// The lease of a run that has died lapses after two minutes, or at once if it ran on this machine.
func Lease(ctx context.Context, location string) (r *Registry, release func(), err error) {
	r = &Registry{location: location}
	host, _ := os.Hostname()
	mine := lease{host, os.Getpid(), time.Now()}
	number, err := r.takeLease(ctx, mine)
	if err != nil {
		return nil, nil, err
	}
	// A renewal that fails is tried again, and a release that fails lapses.
	renew := func(at time.Time) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseRenewal)
		defer cancel()
		mine.Renewed = at
		_ = files.Write(ctx, r.file(leaseFolder, number), func(w io.Writer) error {
			_, err := w.Write(mine.text())
			return err
		})
	}
	stop := parallel.Every(ctx, leaseRenewal, func(context.Context) { renew(time.Now()) })
	release = sync.OnceFunc(func() {
		stop()
		renew(time.Time{})
	})
	opened, err := Open(ctx, location)
	if err != nil {
		release()
		return nil, nil, err
	}
	return opened, release, nil
}

// takeLease makes the next file, if the last one's lease is over, and returns its number.
func (r *Registry) takeLease(ctx context.Context, mine lease) (int, error) {
	earlier, err := numbered(ctx, files.Join(r.location, leaseFolder))
	if err != nil {
		return 0, err
	}
	last := slices.Max(append(earlier, 0))
	text, err := files.Read(ctx, r.file(leaseFolder, last))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	if holder := (lease{}); json.Unmarshal(text, &holder) == nil && holder.live(mine.Host) {
		return 0, fmt.Errorf("%s: %w (process %d on %s)", r.location, ErrBusy, holder.Process, holder.Host)
	}
	if err := r.create(ctx, leaseFolder, last+1, mine.text()); err != nil {
		return 0, err
	}
	for _, number := range earlier {
		_ = files.Remove(ctx, r.file(leaseFolder, number)) // the next run tries again
	}
	return last + 1, nil
}
