package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/storage"
	"golang.org/x/sync/errgroup"
	"google.golang.org/api/googleapi"
)

// The storage library's own retries are off: they have no end, and cover neither a bad checksum,
// a silent connection nor an upload that is not held in memory.
const (
	maxTries     = 12              // With the pauses between them, about a minute.
	maxDoublings = 7               // The longest pause is 128 times the first.
	patience     = 2 * time.Minute // No try begins later than this after the first failure.
	inFlight     = 32              // Requests that [Each] makes at once. They wait, and need no core.
)

var (
	// FirstPause is the pause before the first retry. Only tests change it.
	FirstPause = 100 * time.Millisecond
	// stallTime is how long a try may go on without moving a byte.
	stallTime = time.Minute
)

const signIn = "run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS"

// storageError is an [ErrStorage] that wraps nothing, so a caller that shows an innermost cause still shows the advice.
type storageError string

func (e storageError) Error() string      { return string(e) }
func (storageError) Is(target error) bool { return target == ErrStorage }

func failure(format string, args ...any) error { return storageError(fmt.Sprintf(format, args...)) }

// connection is the process's client, with the buckets that it has found to exist.
type connection struct {
	*storage.Client
	emulator string
	buckets  sync.Map
}

var shared struct {
	sync.Mutex
	*connection
}

// connect makes the client on first use. With STORAGE_EMULATOR_HOST it looks for no credentials.
func connect() (*connection, error) {
	shared.Lock()
	defer shared.Unlock()
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); shared.connection == nil || shared.emulator != emulator {
		client, err := storage.NewClient(context.Background())
		if err != nil {
			return nil, failure("no usable Google credentials: %s (%s)", signIn, err.Error())
		}
		client.SetRetry(storage.WithPolicy(storage.RetryNever))
		shared.connection = &connection{Client: client, emulator: emulator}
	}
	return shared.connection, nil
}

// try is one attempt at a request. It is cancelled if it stalls.
type try struct {
	context.Context
	bucket   *storage.BucketHandle
	object   *storage.ObjectHandle
	watchdog *time.Timer
}

// Write notes that bytes have moved.
func (t try) Write(p []byte) (int, error) {
	t.watchdog.Reset(stallTime)
	return len(p), nil
}

func (t try) watch(r io.Reader) io.Reader { return io.TeeReader(r, t) }

// errAbsent and errChanged are answers of the service, and not failures of it.
var (
	errAbsent  = errors.New("not found")
	errChanged = errors.New("precondition not met")
)

// do makes a request until it is answered. Its error is errAbsent, errChanged, the context's, or an [ErrStorage].
func (o Object) do(ctx context.Context, request func(try) error) error {
	c, err := connect()
	if err != nil {
		return err
	}
	bucket, name := split(string(o))
	handle := c.Bucket(bucket)
	var firstFailure time.Time
	for tries := 1; ; tries++ {
		err := attempt(ctx, try{bucket: handle, object: handle.Object(name)}, request)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if final := verdict(bucket, err); final != nil {
			return final
		}
		firstFailure = cmp.Or(firstFailure, time.Now())
		if tries == maxTries || time.Since(firstFailure) > patience {
			return failure("gs://%s did not answer in %d tries; run the command again later (%s)", bucket, tries, brief(err))
		}
		pause := FirstPause << min(tries-1, maxDoublings)
		select {
		case <-time.After(pause/2 + rand.N(pause)): // Workers that failed together do not return together.
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func attempt(ctx context.Context, t try, request func(try) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t.Context, t.watchdog = ctx, time.AfterFunc(stallTime, cancel)
	defer t.watchdog.Stop()
	err := request(t)
	if err != nil && ctx.Err() != nil {
		return errors.New("the connection stalled")
	}
	return err
}

// verdict returns what a failed try means, or nil if another may succeed.
func verdict(bucket string, err error) error {
	var status int
	if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		status = answer.Code
	}
	login, isLogin := errors.AsType[*auth.Error](err)
	switch {
	case errors.Is(err, storage.ErrObjectNotExist), errors.Is(err, storage.ErrBucketNotExist), status == http.StatusNotFound:
		return errAbsent
	case status == http.StatusPreconditionFailed:
		return errChanged
	case status == http.StatusUnauthorized, isLogin && !login.Temporary():
		return failure("Google refused the credentials: %s", signIn)
	case status == http.StatusForbidden:
		return failure("permission denied on gs://%s: the account needs roles/storage.objectViewer to read and roles/storage.objectUser to write (%s)",
			bucket, brief(err))
	case status == 0, storage.ShouldRetry(err), strings.Contains(err.Error(), "CRC32C"): // The last is an upload damaged on its way.
		return nil
	}
	return failure("gs://%s refused the request (%s)", bucket, brief(err))
}

// brief words an error without the request's URL or the reply's body.
func brief(err error) string {
	if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		return fmt.Sprintf("%d %s", answer.Code, cmp.Or(answer.Message, http.StatusText(answer.Code)))
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return err.Error()
}

// Each calls f(0) to f(n−1), many at once, and returns the first error.
// It is for work that waits on storage; package parallel is for work that computes.
func Each(ctx context.Context, n int, f func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return f(groupCtx, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
