package dataset

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// portable returns a name in the form that is the same on every system: with
// forward slashes and composed accents.
func portable(name string) string { return norm.NFC.String(strings.ReplaceAll(name, `\`, "/")) }

// absolute returns a path given on the command line as an absolute one.
func absolute(path string) (string, error) {
	if !climbs(path) {
		return filepath.Abs(path)
	}
	dir, err := os.Getwd()
	return within(dir, path), err
}

// within returns what a path means when it is read from the folder dir.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if climbs(path) {
		dir = realPath(dir) // The parent of a linked folder is its target's, not the link's.
	}
	return filepath.Join(dir, path)
}

func climbs(path string) bool { return strings.HasPrefix(filepath.Clean(path), "..") }

// realPath returns a path without links, which identifies a file. A missing file keeps its path.
func realPath(path string) string {
	if path == "" {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// locate returns the absolute path of the clip that a table in dir names.
func locate(dir, name string) string {
	if literal := within(dir, name); exists(literal) {
		return literal
	}
	return spelledOnDisk(within(dir, portable(name)))
}

// spelledOnDisk returns the path with each name's accents in the Unicode form
// that the disk has. Files from a Mac often differ in that from typed text.
func spelledOnDisk(path string) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path || norm.NFC.String(path) == norm.NFD.String(path) || exists(path) {
		return path
	}
	parent = spelledOnDisk(parent)
	if decomposed := filepath.Join(parent, norm.NFD.String(name)); exists(decomposed) {
		return decomposed
	}
	return filepath.Join(parent, name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
