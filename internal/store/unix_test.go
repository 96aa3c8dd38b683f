//go:build unix

package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func modeIs(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	if info.Mode() != want {
		t.Errorf("%s has mode %v, want %v", path, info.Mode(), want)
	}
}

func TestPermissions(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	s, dir := openAt(t, t.TempDir()), t.TempDir()
	must(t, s.Put(t.Context(), KeyOf("k"), nil))
	modeIs(t, s.disk.root, fs.ModeDir|0o700)
	modeIs(t, s.disk.path(objectName(KeyOf("k"))), 0o600)

	path, link := filepath.Join(dir, "model"), filepath.Join(dir, "link")
	must(t, WriteFile(path, text("old", nil)))
	modeIs(t, path, 0o644)
	must(t, os.Chmod(path, 0o600))
	must(t, os.Symlink(path, link))
	must(t, WriteFile(link, text("new", nil)))
	modeIs(t, path, 0o600)
	if content, _ := os.ReadFile(path); string(content) != "new" {
		t.Errorf("the link's target holds %q", content)
	}
}

func TestPipes(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	if _, err := openAt(t, t.TempDir()).Fingerprint(t.Context(), pipe); err == nil {
		t.Error("a pipe has a fingerprint")
	}
	written := make(chan error)
	go func() { written <- WriteFile(pipe, text("through", nil)) }()
	if content, _ := os.ReadFile(pipe); string(content) != "through" {
		t.Errorf("read %q", content)
	}
	must(t, <-written)
	modeIs(t, pipe, fs.ModeNamedPipe|0o600)
}
