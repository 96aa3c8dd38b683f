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

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/meter"
)

// ErrMissing means that an object has to be computed: it is absent, cut off or altered.
var ErrMissing = errors.New("not in the cache")

// Store is a cache in a local folder or in Cloud Storage. It holds nothing open and needs no closing.
type Store struct {
	location string
	medium   medium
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
	absolute, err := files.Abs(location)
	if err != nil {
		return nil, fmt.Errorf("cache %s: %w", location, files.Cause(err))
	}
	return &Store{location: absolute, medium: mediumAt(absolute)}, nil
}

// Location returns the store's absolute location, for Open in another process.
func (s *Store) Location() string { return s.location }

// Get returns an object and marks it as used. The error is ErrMissing unless the
// object is exactly as it was put.
func (s *Store) Get(ctx context.Context, key Key) ([]byte, error) {
	if err := errors.Join(ctx.Err(), key.check()); err != nil {
		return nil, err
	}
	sealed, fresh, err := s.medium.read(ctx, objectName(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	}
	if err != nil {
		return nil, s.fault("read", err)
	}
	meter.Read.Add(int64(len(sealed)))
	size := len(sealed) - sealSize
	if size < 0 || !bytes.Equal(sealed[size:], seal(key, sealed[:size])) {
		return nil, ErrMissing
	}
	s.markUse(ctx, key, fresh)
	return sealed[:size:size], nil
}

// contains reports whether Get would find an object, and marks it as used. It downloads only one that may have been altered.
func (s *Store) contains(ctx context.Context, key Key) (bool, error) {
	if err := errors.Join(ctx.Err(), key.check()); err != nil {
		return false, err
	}
	intact, fresh, err := s.medium.vouch(ctx, objectName(key))
	if err != nil {
		return false, s.fault("read", files.IgnoreAbsence(err))
	}
	if intact {
		s.markUse(ctx, key, fresh)
		return true, nil
	}
	if _, err = s.Get(ctx, key); errors.Is(err, ErrMissing) {
		return false, nil
	}
	return err == nil, err
}

func (s *Store) markUse(ctx context.Context, key Key, fresh bool) {
	if !fresh {
		_ = s.medium.touch(ctx, objectName(key)) // A read-only cache can still be read.
	}
}

// Put stores an object in place of any other with this key. A reader sees one
// whole object or none. Put does not wait for the disk: the seal exposes
// whatever a power cut leaves half written.
func (s *Store) Put(ctx context.Context, key Key, data []byte) error {
	if err := errors.Join(ctx.Err(), key.check()); err != nil {
		return err
	}
	meter.Written.Add(int64(len(data)))
	return s.fault("write", s.medium.write(ctx, objectName(key), data, seal(key, data)))
}

// remove deletes an object, if it is there.
func (s *Store) remove(ctx context.Context, key Key) error {
	if err := errors.Join(ctx.Err(), key.check()); err != nil {
		return err
	}
	return s.fault("delete", s.medium.remove(ctx, objectName(key)))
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
	return fmt.Errorf("cache %s: cannot %s: %w", s.location, verb, files.Cause(err))
}
