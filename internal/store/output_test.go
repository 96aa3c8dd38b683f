package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func text(content string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return errors.Join(err, result)
	}
}

func TestWriteFileIsAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "model")
	must(t, WriteFile(path, text("old", nil)))
	failure := &fs.PathError{Op: "read", Path: "source.avi", Err: fs.ErrPermission}
	if err := WriteFile(path, text(strings.Repeat("half", 10_000), failure)); !errors.Is(err, failure) {
		t.Errorf("error is %v", err)
	}
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); string(content) != "old" || len(files) != 1 {
		t.Errorf("left %d bytes and the files %v", len(content), files)
	}
	for _, bad := range []string{filepath.Join(dir, "absent", "model"), dir, "gs://bucket/model"} {
		err := WriteFile(bad, text("", nil))
		if err == nil || strings.Count(err.Error(), bad) != 1 || strings.Contains(err.Error(), temporaryPrefix) {
			t.Errorf("%s: %v", bad, err)
		}
	}
}
