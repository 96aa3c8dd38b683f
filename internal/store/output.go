package store

import (
	"io"

	"example.com/kinema/internal/files"
)

// WriteFile is [files.Write] without a context.
func WriteFile(path string, write func(io.Writer) error) error {
	return files.Write(files.Background, path, write)
}
