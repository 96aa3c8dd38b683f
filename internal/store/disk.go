package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"example.com/kinema/internal/files"
)

// disk is a local folder that holds the store's files. A file's modification time is the time of its last use.
type disk struct{ root string }

// Features describe the user's recordings, so only the user may read them.
const (
	privateFolder = 0o700
	privateFile   = 0o600
)

func (d disk) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d disk) read(_ context.Context, name string) ([]byte, bool, error) {
	data, err := os.ReadFile(d.path(name))
	return data, false, err
}

func (d disk) vouch(context.Context, string) (intact, fresh bool, err error) {
	return false, false, nil
}

func (d disk) write(_ context.Context, name string, parts ...[]byte) error {
	target, temporary := d.path(name), d.path(temporaries.newName())
	for _, path := range []string{target, temporary} {
		if err := os.MkdirAll(filepath.Dir(path), privateFolder); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if _, err = file.Write(part); err != nil {
			break
		}
	}
	// The kernel's own time stamp may lag behind the clock that touch reads.
	err = errors.Join(err, file.Close(), os.Chtimes(temporary, time.Time{}, time.Now()))
	if err == nil {
		err = os.Rename(temporary, target)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temporary) // Trim sweeps it up otherwise.
	// Windows cannot replace a file that is being read. Another writer's equal copy will do.
	if present, readErr := os.ReadFile(target); readErr == nil && bytes.Equal(present, bytes.Join(parts, nil)) {
		return nil
	}
	return err
}

func (d disk) touch(_ context.Context, name string) error {
	return os.Chtimes(d.path(name), time.Time{}, time.Now())
}

// now takes the time from a file, so that it is rounded as the file system rounds.
func (d disk) now(ctx context.Context, name string) (time.Time, error) {
	if err := d.write(ctx, name); err != nil {
		return time.Time{}, err
	}
	return d.lastUse(ctx, name)
}

func (d disk) lastUse(_ context.Context, name string) (time.Time, error) {
	info, err := os.Lstat(d.path(name))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (d disk) remove(_ context.Context, name string) error {
	return files.IgnoreAbsence(os.Remove(d.path(name)))
}

// list follows no link within the area.
func (d disk) list(ctx context.Context, a area) ([]entry, error) {
	var entries []entry
	err := fs.WalkDir(os.DirFS(d.root), a.folder, func(name string, file fs.DirEntry, err error) error {
		if err != nil {
			return files.IgnoreAbsence(err)
		}
		if file.Type().IsRegular() && a.form.MatchString(name) {
			info, err := file.Info()
			if err != nil {
				return files.IgnoreAbsence(err)
			}
			entries = append(entries, entry{name, info.Size(), info.ModTime()})
		}
		return ctx.Err()
	})
	return entries, err
}
