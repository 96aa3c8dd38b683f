package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/features/video"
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
	dir     string                         // Absolute. Paths in the table are relative to it.
	rooted  bool                           // The user has said that the clips are in dir, wherever they once were.
	located map[string]string              // The absolute location of each name seen.
	meant   map[string]string              // A name that led to each location.
	moved   []string                       // The names that were found only by their last parts.
	listed  map[string]map[string][]string // What the folders that have been listed hold, by name without a video's extension.
	present map[string]bool                // All of that, by location.
	err     error                          // The first failure of storage.
}

func newLocator(dir string) *locator {
	return &locator{
		dir: dir, located: map[string]string{}, meant: map[string]string{},
		listed: map[string]map[string][]string{}, present: map[string]bool{},
	}
}

// windowsRoot begins an absolute path on Windows: a drive or a server.
var windowsRoot = regexp.MustCompile(`^([A-Za-z]:[\\/]|\\\\)`)

// locate returns the absolute location of a clip. It looks for the clip only if its name could mean several.
func (l *locator) locate(name string) (string, error) {
	if path, seen := l.located[name]; seen {
		return path, nil
	}
	if err := files.Check(name); err != nil {
		return "", err
	}
	path := l.asWritten(name)
	if foreign := windowsRoot.MatchString(name) && !filepath.IsAbs(name); (l.rooted || foreign) && !l.exists(path) {
		if found := l.byTail(name); found != "" {
			path, l.moved = found, append(l.moved, name)
		}
	}
	if !isMedia(name) && !l.exists(path) {
		found, err := l.byStem(files.Dir(path), files.Base(path))
		if err != nil {
			return "", err
		}
		path = cmp.Or(found, path)
	}
	if first := cmp.Or(l.meant[path], name); !strings.EqualFold(l.asWritten(name), l.asWritten(first)) {
		return "", fmt.Errorf("%s and %s would both be %s; if they are one clip write them alike, and if not keep their folders", first, name, path)
	}
	l.located[name], l.meant[path] = path, name
	return path, l.err
}

func (l *locator) asWritten(name string) string {
	path := within(l.dir, name)
	if (strings.Contains(name, `\`) || accented(name)) && !l.exists(path) {
		return l.asStored(within(l.dir, portable(name)))
	}
	return path
}

// byTail returns what is in the folder under the longest ending of a path, if anything is.
func (l *locator) byTail(name string) string {
	parts := strings.FieldsFunc(portable(name), func(r rune) bool { return r == '/' })
	for i := range parts {
		if path := l.asWritten(strings.Join(parts[i:], "/")); l.exists(path) {
			return path
		} else if l.exists(files.Dir(path)) {
			break // It is missing from its own folder, and a namesake elsewhere is another clip.
		}
	}
	return ""
}

// byStem returns the clip in a folder that has this name, with or without its extension. It is empty if there is none.
func (l *locator) byStem(folder, stem string) (string, error) {
	found := l.list(l.asWritten(folder))[portable(stem)]
	if len(found) > 1 {
		return "", fmt.Errorf("%s could be %s or %s; keep one", stem, found[0], found[1])
	}
	return cmp.Or(found...), l.err
}

// list lists a folder, once.
func (l *locator) list(folder string) map[string][]string {
	if l.listed[folder] != nil || l.err != nil {
		return l.listed[folder]
	}
	children, err := files.List(files.Background, folder)
	if errors.Is(err, files.ErrStorage) {
		l.err = err
	}
	clips := map[string][]string{}
	for _, child := range children {
		name := portable(files.Base(child.Location))
		if l.present[child.Location] = true; child.Folder || video.IsVideo(name) {
			clips[name] = append(clips[name], child.Location)
		}
		if !child.Folder && video.IsVideo(name) {
			clips[stemOf(name)] = append(clips[stemOf(name)], child.Location)
		}
	}
	l.listed[folder] = clips
	return clips
}

func stemOf(location string) string {
	return strings.TrimSuffix(files.Base(location), filepath.Ext(location))
}

func hasExtension(location string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(location)))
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
	l.list(files.Dir(path))
	return l.present[path]
}
