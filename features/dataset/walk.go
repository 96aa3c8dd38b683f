package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

// Inputs expands the inputs of a prediction, in their order. A file stays as it
// is, even a missing one, and so does a folder of frames. Any other folder
// becomes the clips under it, sorted; it is an error if there are none.
//
// With images, for a model of still images, every folder becomes the images under it.
func Inputs(args []string, images bool) ([]string, error) {
	var inputs []string
	infos, errs := files.StatAll(files.Background, args)
	for i, arg := range args {
		if errors.Is(errs[i], files.ErrStorage) {
			return nil, errs[i]
		}
		if !infos[i].Folder {
			inputs = append(inputs, arg)
			continue
		}
		tree, err := walk(arg)
		if err != nil {
			return nil, err
		}
		list, wanted := tree.clips, "clips or frames"
		if images {
			list, wanted = tree.stills, "images"
		}
		found := list()
		if len(found) == 0 {
			return nil, fmt.Errorf("%s: no %s in this folder", arg, wanted)
		}
		inputs = append(inputs, found...)
	}
	return inputs, nil
}

// folder is a folder's videos and images, and its subfolders that have any. All are paths.
type folder struct {
	path           string
	videos, images []string
	folders        []*folder
	barren         []string // Subfolders with no video or image in them, and broken links.
	others         []string // Files of other types.
}

func (f *folder) name() string { return files.Base(f.path) }

// hasClips tells a folder whose images are by-products, such as thumbnails, from one of images alone.
func (f *folder) hasClips() bool { return len(f.videos) > 0 || len(f.folders) > 0 }

// clips returns the videos and folders of frames in and under f, sorted.
func (f *folder) clips() []string {
	if !f.hasClips() && len(f.images) > 0 {
		return []string{f.path}
	}
	clips := slices.Clone(f.videos)
	for _, sub := range f.folders {
		clips = append(clips, sub.clips()...)
	}
	slices.Sort(clips)
	return clips
}

// stills returns the images in and under f, sorted.
func (f *folder) stills() []string {
	images := slices.Clone(f.images)
	for _, sub := range f.folders {
		images = append(images, sub.stills()...)
	}
	slices.Sort(images)
	return images
}

// walker lists a tree of folders. It follows links, except into a folder that it is already within.
type walker struct {
	list   lister
	within []fs.FileInfo
	count  int // Folders and videos so far.
}

// systemNames are made by archivers, file servers and operating systems.
var systemNames = []string{
	"Thumbs.db", "desktop.ini", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found",
}

func walk(root string) (tree *folder, err error) {
	w := walker{list: listLocal}
	if files.Remote(root) {
		root = files.Join(root)
		if w.list, err = bucketLister(root); err != nil {
			return nil, err
		}
	}
	return w.walk(root)
}

func (w *walker) walk(path string) (*folder, error) {
	found := &folder{path: path}
	entries, info, err := w.list(path)
	if err != nil {
		return nil, sheet.Worded(err)
	}
	if slices.ContainsFunc(w.within, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
		return found, nil
	}
	w.within = append(w.within, info)
	defer func() { w.within = w.within[:len(w.within)-1] }()

	for _, entry := range entries {
		if strings.HasPrefix(entry.name, ".") || slices.Contains(systemNames, entry.name) {
			continue
		}
		if err := w.add(found, entry); err != nil {
			return nil, err
		}
	}
	if w.count += 1 + len(found.videos); w.count > maxRows {
		return nil, fmt.Errorf("%s: passed the limit of %d clips and folders", path, maxRows)
	}
	return found, nil
}

func (w *walker) add(parent *folder, entry entry) error {
	path := files.Join(parent.path, entry.name)
	switch {
	case entry.folder:
		sub, err := w.walk(path)
		if err != nil {
			return err
		}
		if sub.hasClips() || len(sub.images) > 0 {
			parent.folders = append(parent.folders, sub)
		} else {
			parent.barren = append(parent.barren, path)
		}
	case video.IsVideo(entry.name):
		parent.videos = append(parent.videos, path)
	case video.IsImage(entry.name):
		parent.images = append(parent.images, path)
	case entry.broken:
		parent.barren = append(parent.barren, path)
	default:
		parent.others = append(parent.others, path)
	}
	return nil
}
