package store

import (
	"errors"
	"io"
	"io/fs"

	"example.com/kinema/internal/files"
)

// WriteFile is [files.Write] without a context.
func WriteFile(path string, write func(io.Writer) error) error {
	return files.Write(files.Background, path, write)
}

// CheckLocal refuses a location that is a URL, with an *fs.PathError.
func CheckLocal(location string) error {
	if files.Remote(location) {
		return &fs.PathError{Op: "open", Path: location, Err: errors.New("URLs are not supported; give a local path")}
	}
	return files.Check(location)
}
