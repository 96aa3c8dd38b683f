package dataset

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
)

// maxObjects allows for a hundred thousand folders of a hundred frames.
const maxObjects = 10_000_000

// entry is something in a folder.
type entry struct {
	name           string
	folder, broken bool // Broken is a link that leads nowhere.
}

// lister returns a folder's entries by name. A local folder has an identity too, by which a loop of links is seen.
type lister func(folder string) ([]entry, fs.FileInfo, error)

func listLocal(folder string) ([]entry, fs.FileInfo, error) {
	identity, err := os.Stat(folder)
	if err != nil {
		return nil, nil, err
	}
	children, err := os.ReadDir(folder)
	entries := make([]entry, len(children))
	for i, child := range children {
		entries[i] = entry{name: child.Name(), folder: child.IsDir()}
		if !child.IsDir() && !child.Type().IsRegular() {
			target, err := os.Stat(filepath.Join(folder, child.Name()))
			entries[i].folder, entries[i].broken = err == nil && target.IsDir(), err != nil
		}
	}
	return entries, identity, err
}

// bucketLister lists a whole tree at once, which takes a request for each thousand objects and not one for each folder.
func bucketLister(root string) (lister, error) {
	tree, count := map[string]map[entry]bool{}, 0
	err := files.Object(root).Walk(files.Background, func(object files.Cached) error {
		if count++; count > maxObjects {
			return fmt.Errorf("%s: passed the limit of %d objects", root, maxObjects)
		}
		folder, names := root, strings.Split(strings.TrimPrefix(object.Location, root+"/"), "/")
		if slices.Contains(names[:len(names)-1], "") && (video.IsVideo(object.Location) || video.IsImage(object.Location)) {
			return fmt.Errorf("%s: a name with two slashes in a row cannot be used; rename the object", object.Location)
		}
		for i, name := range names {
			if name == "" { // The Cloud console marks a folder with an object whose name ends in a slash.
				break
			}
			if tree[folder] == nil {
				tree[folder] = map[entry]bool{}
			}
			tree[folder][entry{name: name, folder: i < len(names)-1}] = true
			folder += "/" + name
		}
		return nil
	})
	return func(folder string) ([]entry, fs.FileInfo, error) {
		return slices.SortedFunc(maps.Keys(tree[folder]), func(a, b entry) int { return strings.Compare(a.name, b.name) }), nil, nil
	}, err
}
