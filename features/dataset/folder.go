package dataset

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

// folderReader turns a tree of folders into a set.
type folderReader struct {
	root    string
	set     *Set
	leftOut map[string][]string // Paths, by reason.
}

// The reasons for leaving something out.
const (
	outsideClasses = "not in a class folder"
	noClips        = "no clips in it"
	unknownType    = "not a known type of video or image"
	besideClips    = "an image beside clips"
)

// folder reads class folders or, in a folder without them, the files of labels.
func (r *reader) folder(location string) error {
	root, err := absolute(location)
	if err != nil {
		return sheet.Worded(err)
	}
	top, err := walk(root)
	if err != nil {
		return err
	}
	if found, err := r.classLists(top); found || err != nil {
		return err
	}
	tables := slices.DeleteFunc(slices.Clone(top.others), func(path string) bool { return !isTableName(path) })
	if len(tables) == 0 || len(top.folders) > 0 && r.VideoRoot == "" {
		return folderReader{root, r.set, map[string][]string{}}.read(top)
	}
	for _, table := range tables {
		if err := r.file(files.Join(location, files.Base(table))); err != nil {
			return err
		}
	}
	return nil
}

// isTableName leaves out the lock file of a workbook that is open.
func isTableName(path string) bool {
	return (isWorkbook(path) || hasExtension(path, ".csv", ".tsv")) && !strings.HasPrefix(files.Base(path), "~$")
}

func (r folderReader) read(top *folder) error {
	location := r.set.Source
	r.set.HasSplit = holdsSplits(top)
	r.noteOutsideClasses(top)
	if r.set.HasSplit {
		for _, split := range top.folders {
			test, ok := sheet.SplitNamed(split.name())
			if !ok {
				return fmt.Errorf("%s: the folder %q is neither train nor test; move it, or list the clips in a manifest",
					location, split.name())
			}
			r.noteOutsideClasses(split)
			r.addClasses(split, test)
		}
	} else {
		r.addClasses(top, false)
	}
	if len(r.set.Rows) == 0 {
		return fmt.Errorf("%s: no class folders with clips; expected one folder for each class, as in %s",
			location, files.Join(location, "walk", "clip1.mp4"))
	}
	r.set.Notes = r.notes()
	return nil
}

// holdsSplits tells train and test folders from a class that is called "train".
func holdsSplits(top *folder) bool {
	splits := 0
	for _, sub := range top.folders {
		_, ok := sheet.SplitNamed(sub.name())
		if ok || slices.Contains([]string{"val", "valid", "validation"}, sheet.Folded(sub.name())) {
			splits++
		}
	}
	return splits > 1 || splits == len(top.folders)
}

func (r folderReader) addClasses(parent *folder, test bool) {
	for _, class := range parent.folders {
		examples := class.images
		if class.hasClips() {
			examples = class.clips()
		}
		r.noteWithinClass(class)
		label := norm.NFC.String(class.name())
		for _, path := range examples {
			r.set.Rows = append(r.set.Rows, Row{Path: path, Name: r.nameOf(path), Label: sheet.Trim(label), Test: test})
		}
	}
}

func (r folderReader) nameOf(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, r.root)), "/")
}

func (r folderReader) noteOutsideClasses(f *folder) {
	r.leaveOut(f.barren, noClips)
	r.leaveOut(f.videos, outsideClasses)
}

func (r folderReader) noteWithinClass(f *folder) {
	r.leaveOut(f.barren, noClips)
	r.leaveOut(f.others, unknownType)
	if f.hasClips() {
		r.leaveOut(f.images, besideClips)
	}
	for _, sub := range f.folders {
		r.noteWithinClass(sub)
	}
}

func (r folderReader) leaveOut(paths []string, why string) {
	r.leftOut[why] = append(r.leftOut[why], paths...)
}

// notes says what was left out, in one line for each reason.
func (r folderReader) notes() []string {
	var notes []string
	for _, why := range []string{outsideClasses, noClips, unknownType, besideClips} {
		paths := r.leftOut[why]
		if len(paths) == 0 {
			continue
		}
		note := fmt.Sprintf("%s: left out %s (%s)", r.set.Source, r.nameOf(paths[0]), why)
		if len(paths) > 1 {
			note += fmt.Sprintf(" and %d more like it", len(paths)-1)
		}
		notes = append(notes, note)
	}
	return notes
}
