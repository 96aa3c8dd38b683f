package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// disk is the folder that holds the store's files. Every file-system call on
// them is in this file. Names are slash-separated and relative to the folder.
type disk struct{ root string }

// diskAt keeps to one subfolder, because a user may give a location that holds
// other things. The number in its name is the version of the layout.
func diskAt(location string) disk { return disk{filepath.Join(location, "kinema-store-1")} }

// area is one family of the store's files: their folder and the form of their
// names. A file of any other name is not the store's, and is never listed.
type area struct {
	folder string
	form   *regexp.Regexp
}

var (
	objects     = area{"objects", regexp.MustCompile(`^objects/[a-z0-9_-]+/[0-9a-f]{64}\.kinema-object$`)}
	holds       = randomlyNamed("holds")
	temporaries = randomlyNamed("temporaries")
)

func objectName(key Key) string { return objects.folder + "/" + string(key) + ".kinema-object" }

// randomlyNamed returns an area whose names come from newName.
func randomlyNamed(folder string) area {
	return area{folder, regexp.MustCompile(`^` + folder + `/[A-Z2-7]{26,}\.kinema-` + folder + `$`)}
}

func (a area) newName() string { return a.folder + "/" + rand.Text() + ".kinema-" + a.folder }

// Features describe the user's recordings, so only the user may read them.
const (
	privateFolder = 0o700
	privateFile   = 0o600
)

// entry describes a file. Its modification time is the time of its last use.
type entry struct {
	name string
	size int64
	used time.Time
}

func (d disk) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d disk) read(name string) ([]byte, error) { return os.ReadFile(d.path(name)) }

// write replaces a file, atomically, with the parts one after the other.
func (d disk) write(name string, parts ...[]byte) error {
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
	if present, readErr := d.read(name); readErr == nil && bytes.Equal(present, bytes.Join(parts, nil)) {
		return nil
	}
	return err
}

// touch marks a file as used now, and returns that time as the file system rounds it.
func (d disk) touch(name string) (time.Time, error) {
	if err := os.Chtimes(d.path(name), time.Time{}, time.Now()); err != nil {
		return time.Time{}, err
	}
	return d.lastUse(name)
}

func (d disk) lastUse(name string) (time.Time, error) {
	info, err := os.Lstat(d.path(name))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (d disk) remove(name string) error { return ignoreAbsence(os.Remove(d.path(name))) }

// list returns the regular files of an area. It follows no link within it.
func (d disk) list(ctx context.Context, a area) ([]entry, error) {
	var entries []entry
	err := fs.WalkDir(os.DirFS(d.root), a.folder, func(name string, file fs.DirEntry, err error) error {
		if err != nil {
			return ignoreAbsence(err)
		}
		if file.Type().IsRegular() && a.form.MatchString(name) {
			info, err := file.Info()
			if err != nil {
				return ignoreAbsence(err)
			}
			entries = append(entries, entry{name, info.Size(), info.ModTime()})
		}
		return ctx.Err()
	})
	return entries, err
}

// ignoreAbsence allows for files not yet made, or just removed by another process.
func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
