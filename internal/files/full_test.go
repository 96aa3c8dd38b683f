//go:build unix

package files_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/internal/store"
)

// A limit on the size of files makes the system fail a write part-way, as a full disk does.
func TestAFullDiskLeavesNoPartialFile(t *testing.T) {
	const room = 1 << 20
	ctx, dir, large := t.Context(), t.TempDir(), strings.Repeat("x", 2*room)
	path, object := filestest.Plant(t, filepath.Join(dir, "model"), "old"), filestest.Plant(t, filestest.Bucket(t)+"/model", "old")
	t.Setenv("TMPDIR", dir)
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: before.Max}))
	failures := map[string]error{
		path:           files.Write(ctx, path, text(large, nil)),
		path + "2":     files.Create(ctx, path+"2", []byte(large)),
		object:         files.Write(ctx, object, text(large, nil)),
		"cache " + dir: store.Save(ctx, dir, store.KeyOf("k"), large),
	}
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
	for name, err := range failures {
		if !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), name+":") {
			t.Errorf("%s: %v", name, err)
		}
	}
	holds(t, path, "old")
	holds(t, object, "old")
	must(t, filepath.WalkDir(dir, func(found string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && found != path {
			t.Errorf("left %s", found)
		}
		return err
	}))
}
