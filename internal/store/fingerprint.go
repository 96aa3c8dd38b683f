package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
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
	Modified int64 // Unix nanoseconds.
}

func (s stamp) unsettled() bool { return time.Since(time.Unix(0, s.Modified)) < settleTime }

// Fingerprint returns a hash of a file's content, or of the names and contents
// of the visible files directly in a folder. Moving or copying the input does
// not change it. It is remembered by path, size and modification time, so an
// unchanged input is read only once.
//
// The error is an *fs.PathError if, and only if, the input is at fault.
func (s *Store) Fingerprint(ctx context.Context, path string) (string, error) {
	stamps, folder, err := stampInput(path)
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
func stampInput(path string) (stamps []stamp, folder bool, err error) {
	if err := CheckLocal(path); err != nil {
		return nil, false, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, false, err
	}
	if !info.IsDir() {
		only, err := stampFile(path, info)
		return []stamp{only}, false, err
	}
	children, err := os.ReadDir(path)
	if err != nil {
		return nil, true, err
	}
	for _, child := range children {
		if strings.HasPrefix(child.Name(), ".") {
			continue
		}
		childPath := filepath.Join(path, child.Name())
		info, err := os.Stat(childPath)
		if err != nil {
			return nil, true, err
		}
		if info.IsDir() {
			continue
		}
		next, err := stampFile(childPath, info)
		if err != nil {
			return nil, true, err
		}
		stamps = append(stamps, next)
	}
	return stamps, true, nil
}

func stampFile(path string, info fs.FileInfo) (stamp, error) {
	if !info.Mode().IsRegular() {
		return stamp{}, &fs.PathError{Op: "read", Path: path, Err: errors.New("a pipe or device, not a file")}
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return stamp{}, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return stamp{[]byte(absolute), info.Size(), info.ModTime().UnixNano()}, nil
}

func hashFile(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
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
	hash := sha256.New()
	fmt.Fprintln(hash, "folder") // Tells an empty folder from an empty file.
	for _, file := range stamps {
		name := filepath.Base(string(file.Path))
		content, err := hashFile(ctx, filepath.Join(folder, name))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%s %s\x00", content, name)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
