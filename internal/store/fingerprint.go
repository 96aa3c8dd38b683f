package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"example.com/kinema/internal/files"
)

const (
	// settleTime exceeds the coarsest time stamp, FAT's two seconds. A younger
	// file could be written again and keep its size and time.
	settleTime = 3 * time.Second
	// hashStride is how much is hashed between two looks at the context.
	hashStride = 16 << 20
)

// stamp is what can be known of an input file without reading it.
type stamp struct {
	Path     []byte // Not a string, which JSON would alter unless it is UTF-8.
	Size     int64
	Modified int64  // Unix nanoseconds.
	Version  string `json:",omitempty"` // An object's generation.
}

func (s stamp) unsettled() bool {
	return s.Version == "" && time.Since(time.Unix(0, s.Modified)) < settleTime
}

// Fingerprint returns a hash of a file's content, or of the names and contents
// of the visible files directly in a folder. Moving or copying the input, even
// into a bucket, does not change it. It is remembered by location, size, time
// and generation, so an unchanged input is read only once.
//
// The error is an *fs.PathError if, and only if, the input is at fault.
func (s *Store) Fingerprint(ctx context.Context, path string) (string, error) {
	stamps, folder, err := stampInput(ctx, path)
	if err != nil {
		return "", err
	}
	hash := func() (string, error) {
		if folder {
			return hashFolder(ctx, path, stamps)
		}
		return hashFile(ctx, path)
	}
	if slices.ContainsFunc(stamps, stamp.unsettled) {
		return hash()
	}
	key := KeyOf("fingerprint", folder, stamps)
	if remembered, err := s.Get(ctx, key); !errors.Is(err, ErrMissing) {
		return string(remembered), err
	}
	fingerprint, err := hash()
	if err != nil {
		return "", err
	}
	return fingerprint, s.Put(ctx, key, []byte(fingerprint))
}

// stampInput stamps a file, or a folder's visible files in the order of their names.
func stampInput(ctx context.Context, path string) (stamps []stamp, folder bool, err error) {
	input, err := files.Stat(ctx, path)
	if err != nil {
		return nil, false, err
	}
	contents := []files.Info{input}
	if input.Folder {
		if contents, err = files.Contents(ctx, path); err != nil {
			return nil, true, err
		}
	}
	for _, file := range contents {
		absolute, err := files.Abs(file.Location)
		if file.Stream {
			err = errors.New("a pipe or device, not a file")
		}
		if err != nil {
			return nil, false, &fs.PathError{Op: "read", Path: file.Location, Err: err}
		}
		stamps = append(stamps, stamp{[]byte(absolute), file.Size, file.Modified.UnixNano(), file.Version})
	}
	return stamps, input.Folder, nil
}

func hashFile(ctx context.Context, path string) (string, error) {
	file, err := files.Open(ctx, path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	for ctx.Err() == nil {
		_, err := io.CopyN(hash, file, hashStride)
		if errors.Is(err, io.EOF) {
			return hex.EncodeToString(hash.Sum(nil)), nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}

func hashFolder(ctx context.Context, folder string, stamps []stamp) (string, error) {
	lines := make([]string, len(stamps))
	err := files.Each(ctx, len(stamps), func(ctx context.Context, i int) error {
		name := files.Base(string(stamps[i].Path))
		content, err := hashFile(ctx, files.Join(folder, name))
		lines[i] = content + " " + name + "\x00"
		return err
	})
	if err != nil {
		return "", err
	}
	// The first word tells an empty folder from an empty file.
	return fmt.Sprintf("%x", sha256.Sum256([]byte("folder\n"+strings.Join(lines, "")))), nil
}
