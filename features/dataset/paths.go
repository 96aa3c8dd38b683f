package dataset

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/internal/files"
)

// portable returns a name in the form that is the same on every system: with
// forward slashes and composed accents.
func portable(name string) string { return norm.NFC.String(strings.ReplaceAll(name, `\`, "/")) }

// absolute returns a location given on the command line as an absolute one.
func absolute(path string) (string, error) {
	if !climbs(path) {
		return files.Abs(path)
	}
	dir, err := os.Getwd()
	return within(dir, path), err
}

// within returns what a path means when it is read from the folder dir.
func within(dir, path string) string {
	if filepath.IsAbs(path) || files.Remote(path) {
		return files.Join(path)
	}
	if climbs(path) {
		dir = realPath(dir) // The parent of a linked folder is its target's, not the link's.
	}
	return files.Join(dir, path)
}

func climbs(path string) bool { return strings.HasPrefix(filepath.Clean(path), "..") }

// realPath returns a path without links, which identifies a file. A missing file keeps its path.
func realPath(path string) string {
	if path == "" || files.Remote(path) {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// locator finds the clips that a table names.
type locator struct {
	dir     string            // Absolute. Paths in the table are relative to it.
	located map[string]string // The absolute location of each name seen.
	listed  map[string]bool   // The folders of buckets that have been listed.
	present map[string]bool   // What they hold.
	err     error             // The first failure of storage.
}

func newLocator(dir string) *locator {
	return &locator{dir: dir, located: map[string]string{}, listed: map[string]bool{}, present: map[string]bool{}}
}

// locate returns the absolute location of a clip. It looks for the clip only if its name could mean several.
func (l *locator) locate(name string) (string, error) {
	if path, seen := l.located[name]; seen {
		return path, nil
	}
	if err := files.Check(name); err != nil {
		return "", err
	}
	path := within(l.dir, name)
	if (strings.Contains(name, `\`) || accented(name)) && !l.exists(path) {
		path = l.asStored(within(l.dir, portable(name)))
	}
	l.located[name] = path
	return path, l.err
}

func accented(name string) bool {
	return !norm.NFC.IsNormalString(name) || !norm.NFD.IsNormalString(name)
}

// asStored returns the path with each name's accents in the Unicode form that
// the disk or bucket has. Files from a Mac often differ in that from typed text.
func (l *locator) asStored(path string) string {
	parent, name := files.Dir(path), files.Base(path)
	if parent == path || !accented(path) || l.exists(path) {
		return path
	}
	parent = l.asStored(parent)
	if decomposed := files.Join(parent, norm.NFD.String(name)); l.exists(decomposed) {
		return decomposed
	}
	return files.Join(parent, name)
}

func (l *locator) exists(path string) bool {
	if !files.Remote(path) {
		_, err := os.Lstat(path)
		return err == nil
	}
	if folder := files.Dir(path); !l.listed[folder] && l.err == nil {
		children, err := files.List(files.Background, folder)
		l.listed[folder], l.err = true, files.IgnoreAbsence(err)
		for _, child := range children {
			l.present[child.Location] = true
		}
	}
	return l.present[path]
}
