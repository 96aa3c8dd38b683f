package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/kinema/internal/files/filestest"
)

// settle dates a file to one fixed moment in the past.
func settle(t *testing.T, path string) string {
	t.Helper()
	must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	return path
}

func fingerprint(t *testing.T, s *Store, path string) string {
	t.Helper()
	hash, err := s.Fingerprint(t.Context(), path)
	must(t, err)
	return hash
}

func TestFingerprintIsRememberedOnlyOnceSettled(t *testing.T) {
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // FIPS 180's example.
	s, path := openAt(t, t.TempDir()), filepath.Join(t.TempDir(), "clip.avi")
	now := time.Now()
	for _, step := range []struct {
		why, content string
		modified     time.Time
		wantABC      bool
	}{
		{"a new file", "abc", now, true},
		{"rewritten within one time stamp", "xyz", now, false},
		{"an old file", "abc", now.Add(-time.Hour), true},
		{"same size and time, so not read", "xyz", now.Add(-time.Hour), true},
		{"another size", "wxyz", now.Add(-time.Hour), false},
		{"another time", "xyz", now.Add(-time.Minute), false},
	} {
		must(t, os.Chtimes(filestest.Plant(t, path, step.content), time.Time{}, step.modified))
		if got := fingerprint(t, s, path); (got == abc) != step.wantABC {
			t.Errorf("%s: %s", step.why, got)
		}
	}
}

func TestFolderFingerprint(t *testing.T) {
	s := openAt(t, t.TempDir())
	of := func(files map[string]string) string {
		dir := t.TempDir()
		for name, content := range files {
			settle(t, filestest.Plant(t, filepath.Join(dir, name), content))
		}
		return fingerprint(t, s, dir)
	}
	base := of(map[string]string{"1.png": "a", "2.png": "b"})
	if of(map[string]string{"1.png": "a", "2.png": "b", ".DS_Store": "x", "sub/3.png": "c"}) != base {
		t.Error("its place, a hidden file or a subfolder changed it")
	}
	for _, other := range []map[string]string{{"1.png": "b", "2.png": "a"}, {"1.png": "a", "3.png": "b"}, {"1.png": "a"}} {
		if of(other) == base {
			t.Errorf("%v did not change it", other)
		}
	}
}

func TestAFaultOfTheInputIsAPathError(t *testing.T) {
	s := openAt(t, t.TempDir())
	for _, path := range []string{filepath.Join(t.TempDir(), "absent.avi"), os.DevNull, "s3://bucket/clip.avi"} {
		_, err := s.Fingerprint(t.Context(), path)
		if pathErr, ok := errors.AsType[*fs.PathError](err); !ok || pathErr.Path != path {
			t.Errorf("%s: %v", path, err)
		}
	}
}
