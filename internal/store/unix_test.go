//go:build unix

package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestTheStoreIsPrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	s := openAt(t, t.TempDir())
	must(t, s.Put(t.Context(), KeyOf("k"), nil))
	for name, want := range map[string]fs.FileMode{"": fs.ModeDir | 0o700, objectName(KeyOf("k")): 0o600} {
		if info, err := os.Lstat(locate(s, name)); err != nil || info.Mode() != want {
			t.Errorf("%q: %v, %v; want %v", name, info, err, want)
		}
	}
}

func TestAPipeHasNoFingerprint(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	if _, err := openAt(t, t.TempDir()).Fingerprint(t.Context(), pipe); err == nil {
		t.Error("a pipe has a fingerprint")
	}
}
