package npy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"example.com/kinema/internal/store"
)

// Save writes a file whose array has any number of rows, each of the given shape. The header
// needs their number, so they wait in a temporary file, not in memory. After an error the path is as it was.
func Save(path string, shape []int, rows iter.Seq2[[]float32, error]) error {
	if err := store.CheckLocal(path); err != nil {
		return err
	}
	spool, err := os.CreateTemp(filepath.Dir(path), ".kinema-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _, _ = spool.Close(), os.Remove(spool.Name()) }()

	count, buffer := 0, bufio.NewWriter(spool)
	for row, err := range rows {
		if err != nil {
			return err
		}
		if writeValues(buffer, row) != nil {
			break // Flush reports it
		}
		count++
	}
	return store.WriteFile(path, func(w io.Writer) error {
		if err := errors.Join(buffer.Flush(), writeHeader(w, append([]int{count}, shape...)...)); err != nil {
			return err
		}
		_, err := io.Copy(w, io.NewSectionReader(spool, 0, 4*int64(count)*int64(Size(shape))))
		return err
	})
}
