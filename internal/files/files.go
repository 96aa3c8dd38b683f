// Package files reads and writes at a location, which is a local path or gs://bucket/name.
//
// An *fs.PathError means that the location is at fault, and wraps fs.ErrNotExist if nothing is
// there. An error that is [ErrStorage] says nothing about the location, and is neither.
//
// A bucket has no folders of its own: a folder exists while some object's name begins with it.
package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// ErrStorage marks a failure of Cloud Storage or of the way to it: an outage that outlasted the
// retries, or missing credentials, bucket or permission.
var ErrStorage = errors.New("storage failed")

// Background is the context of exported functions elsewhere that take none, such as model.Load.
// A program may set it once, at its start, so that an interrupt ends their wait for storage.
var Background = context.Background()

// Info describes a file or folder.
type Info struct {
	Location string
	Size     int64
	Modified time.Time
	Version  string // An object's generation, which changes with every write. Local files have none.
	Folder   bool
	Stream   bool // A pipe or device.
}

// File is an open file, or one generation of an object. ReadAt may be called from several goroutines.
// Closing an object returns the first error that its reads met.
type File interface {
	io.ReadSeekCloser
	io.ReaderAt
	Size() int64
}

// backend is a location on the local disk or in a bucket.
type backend interface {
	stat(context.Context) (Info, error)
	list(context.Context) ([]Info, error)
	open(context.Context) (File, error)
	read(context.Context) ([]byte, error)
	write(context.Context, func(io.Writer) error) error
	create(context.Context, []byte) error
	remove(context.Context) error
	removeAll(context.Context) error
}

func at(ctx context.Context, location string) (backend, error) {
	if err := Check(location); err != nil {
		return nil, err
	}
	if Remote(location) {
		return Object(location), ctx.Err()
	}
	return local(location), ctx.Err()
}

// Stat describes what is at a location. It follows links.
func Stat(ctx context.Context, location string) (Info, error) {
	b, err := at(ctx, location)
	if err != nil {
		return Info{}, err
	}
	return b.stat(ctx)
}

// List describes a folder's direct children, in the order of their names.
// It follows links, and describes a broken one as a file.
func List(ctx context.Context, folder string) ([]Info, error) {
	b, err := at(ctx, folder)
	if err != nil {
		return nil, err
	}
	return b.list(ctx)
}

// Open opens a file for reading. The context governs the reads too.
func Open(ctx context.Context, location string) (File, error) {
	b, err := at(ctx, location)
	if err != nil {
		return nil, err
	}
	return b.open(ctx)
}

// With calls use on an open file. If storage fails meanwhile, that is the error, whatever use made of it.
func With[T any](ctx context.Context, location string, use func(File) (T, error)) (result T, err error) {
	file, err := Open(ctx, location)
	if err != nil {
		return result, err
	}
	defer func() {
		if failed := file.Close(); failed != nil && Remote(location) {
			var none T
			result, err = none, failed
		}
	}()
	return use(file)
}

// Same reports whether two locations name one file. Local ones must exist.
func Same(a, b string) bool {
	if Remote(a) || Remote(b) {
		return Join(a) == Join(b)
	}
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// Read returns the whole of a file.
func Read(ctx context.Context, location string) ([]byte, error) {
	b, err := at(ctx, location)
	if err != nil {
		return nil, err
	}
	return b.read(ctx)
}

// Write makes or replaces a file, which is durable once Write returns nil. After an error or a
// crash, the location holds the old content or the new, whole. A local folder must exist.
// The function is called once, with a buffered writer.
//
// A local file that is replaced keeps its permissions, and a link to it stays a link.
// A pipe or device, such as /dev/null, is written to and not replaced.
func Write(ctx context.Context, location string, write func(io.Writer) error) error {
	b, err := at(ctx, location)
	if err == nil {
		err = b.write(ctx, write)
	}
	return writeError(location, err)
}

// Create is like [Write], but fails with fs.ErrExist if there is a file already.
// Of several callers at once, exactly one succeeds.
func Create(ctx context.Context, location string, data []byte) error {
	b, err := at(ctx, location)
	if err == nil {
		err = b.create(ctx, data)
	}
	return writeError(location, err)
}

// MakeFolder makes a local folder and its parents. In a bucket there is nothing to make.
func MakeFolder(ctx context.Context, location string) error {
	if _, err := at(ctx, location); err != nil || Remote(location) {
		return err
	}
	return os.MkdirAll(location, ordinaryFolder)
}

// Remove deletes a file, if it is there.
func Remove(ctx context.Context, location string) error {
	b, err := at(ctx, location)
	if err != nil {
		return err
	}
	return IgnoreAbsence(b.remove(ctx))
}

// RemoveAll deletes a file, or a folder with all that it holds, if it is there.
func RemoveAll(ctx context.Context, location string) error {
	b, err := at(ctx, location)
	if err != nil {
		return err
	}
	return b.removeAll(ctx)
}

// IgnoreAbsence returns an error unless it is fs.ErrNotExist.
func IgnoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Exists is false, with no error, only if nothing is at the location.
func Exists(ctx context.Context, location string) (bool, error) {
	_, err := Stat(ctx, location)
	return err == nil, IgnoreAbsence(err)
}

// Cause strips the operation and file name from a system error.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
