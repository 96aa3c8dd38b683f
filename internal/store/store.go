// Package store is the content-addressed cache that carries arrays between the
// stages of a pipeline and from one run to the next.
//
// It serves one rule: what exists is not computed again, and what is missing or
// corrupt is. Any number of goroutines and processes may share a location.
package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// ErrMissing means that an object has to be computed: it is absent, cut off or altered.
var ErrMissing = errors.New("not in the cache")

// Store is a cache at one location. It holds nothing open and needs no closing.
type Store struct {
	location string
	disk     disk
}

// urlForm needs two letters before the colon, which leaves C:/ a path, and only
// one slash after it, because filepath.Join turns gs://bucket into gs:/bucket.
var urlForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:[/\\]`)

// CheckLocal refuses a location that is a URL, with an *fs.PathError.
func CheckLocal(location string) error {
	if urlForm.MatchString(location) {
		return &fs.PathError{Op: "open", Path: location, Err: errors.New("URLs are not supported; give a local path")}
	}
	return nil
}

// Open returns the store at a location, or the user's own if that is empty.
// It is cheap and writes nothing: the first write makes the folders.
func Open(_ context.Context, location string) (*Store, error) {
	if location == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("there is no default cache location, so name one: %w", err)
		}
		location = filepath.Join(dir, "kinema")
	}
	if err := CheckLocal(location); err != nil {
		return nil, fmt.Errorf("cache %s: %w", location, cause(err))
	}
	absolute, err := filepath.Abs(location)
	if err != nil {
		return nil, fmt.Errorf("cache %s: %w", location, cause(err))
	}
	return &Store{location: absolute, disk: diskAt(absolute)}, nil
}

// Location returns the store's absolute location, for Open in another process.
func (s *Store) Location() string { return s.location }

// Get returns an object and marks it as used. The error is ErrMissing unless the
// object is exactly as it was put.
func (s *Store) Get(ctx context.Context, key Key) ([]byte, error) {
	if err := errors.Join(ctx.Err(), key.check()); err != nil {
		return nil, err
	}
	sealed, err := s.disk.read(objectName(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	}
	if err != nil {
		return nil, s.fault("read", err)
	}
	size := len(sealed) - sealSize
	if size < 0 || !bytes.Equal(sealed[size:], seal(key, sealed[:size])) {
		return nil, ErrMissing
	}
	_, _ = s.disk.touch(objectName(key)) // A read-only cache can still be read.
	return sealed[:size:size], nil
}

// Put stores an object in place of any other with this key. A reader sees one
// whole object or none. Put does not wait for the disk: the seal exposes
// whatever a power cut leaves half written.
func (s *Store) Put(ctx context.Context, key Key, data []byte) error {
	if err := errors.Join(ctx.Err(), key.check()); err != nil {
		return err
	}
	return s.fault("write", s.disk.write(objectName(key), data, seal(key, data)))
}

// Delete removes an object, if it is there.
func (s *Store) Delete(ctx context.Context, key Key) error {
	if err := errors.Join(ctx.Err(), key.check()); err != nil {
		return err
	}
	return s.fault("delete", s.disk.remove(objectName(key)))
}

// sealSize is the size of what follows an object's data: its length in 8 bytes and a CRC in 4.
const sealSize = 12

// seal covers the key too, so an object copied to another name is not believed.
func seal(key Key, data []byte) []byte {
	table := crc32.MakeTable(crc32.Castagnoli)
	sum := crc32.Update(crc32.Checksum([]byte(key), table), table, data)
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(data)))
	return binary.LittleEndian.AppendUint32(length, sum)
}

// fault words a failure of the store itself, and is nil if err is. It never
// wraps an *fs.PathError, which stands for a fault of the user's input.
func (s *Store) fault(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cache %s: cannot %s: %w", s.location, verb, cause(err))
}

// cause strips from a system error the internal file name, which means nothing to a user.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
