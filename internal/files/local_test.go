//go:build unix

package files_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/kinema/internal/files"
)

func modeIs(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	if info.Mode() != want {
		t.Errorf("%s has mode %v, want %v", path, info.Mode(), want)
	}
}

func TestAReplacedFileKeepsItsPermissionsAndLinks(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	dir := t.TempDir()
	path, link := filepath.Join(dir, "model"), filepath.Join(dir, "link")
	must(t, files.Write(t.Context(), path, text("old", nil)))
	modeIs(t, path, 0o644)
	must(t, os.Chmod(path, 0o600))
	must(t, os.Symlink(path, link))
	must(t, files.Write(t.Context(), link, text("new", nil)))
	modeIs(t, path, 0o600)
	holds(t, path, "new")
}

func TestAPipeIsWrittenToAndNotReplaced(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	written := make(chan error)
	go func() { written <- files.Write(t.Context(), pipe, text("through", nil)) }()
	holds(t, pipe, "through")
	must(t, <-written)
	modeIs(t, pipe, fs.ModeNamedPipe|0o600)
}

func TestAWriteErrorNamesTheLocationOnce(t *testing.T) {
	dir := t.TempDir()
	for _, bad := range []string{filepath.Join(dir, "absent", "model"), dir, "s3://b/model"} {
		err := files.Write(t.Context(), bad, text("", nil))
		if err == nil || strings.Count(err.Error(), bad) != 1 || strings.Contains(err.Error(), ".kinema-") {
			t.Errorf("%s: %v", bad, err)
		}
	}
}
