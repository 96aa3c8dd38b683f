package npy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.com/kinema/internal/files"
)

// Save writes a file whose array has any number of rows. fill gives whole rows to add, and returns the shape of
// one. The header needs their number, so they wait in a temporary file, not in memory. After an error the path is as it was.
func Save(ctx context.Context, path string, fill func(add func(rows []float32)) (shape []int, err error)) error {
	if err := files.Check(path); err != nil {
		return err
	}
	beside := filepath.Dir(path)
	if files.Remote(path) {
		beside = os.TempDir()
	}
	spool, err := os.CreateTemp(beside, ".kinema-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _, _ = spool.Close(), os.Remove(spool.Name()) }()

	values, buffer := 0, bufio.NewWriter(spool)
	shape, err := fill(func(rows []float32) {
		values += len(rows)
		_ = writeValues(buffer, rows) // Flush reports it
	})
	if err != nil {
		return err
	}
	return files.Write(ctx, path, func(w io.Writer) error {
		if err := errors.Join(buffer.Flush(), writeHeader(w, append([]int{values / Size(shape)}, shape...)...)); err != nil {
			return err
		}
		_, err := io.Copy(w, io.NewSectionReader(spool, 0, 4*int64(values)))
		return err
	})
}
