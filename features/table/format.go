package table

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

// glanceBytes is as much of a file as Is reads.
const glanceBytes = 64 << 10

// source is a file that can be read more than once. Text is measured first, so
// that its matrix is made once, at the right size.
type source struct {
	location string
	*io.SectionReader
}

func (s source) hasExtension(extension string) bool {
	return strings.EqualFold(filepath.Ext(s.location), extension)
}

func (s source) isNPZ() bool { return s.hasExtension(".npz") }
func (s source) isNPY() bool { return s.hasExtension(".npy") }

// lines reads the text from its start.
func (s source) lines() *sheet.Lines {
	return sheet.NewLines(s.location, io.NewSectionReader(s, 0, s.Size()))
}

// withFile calls use on a file.
func withFile[T any](location string, use func(source) (T, error)) (result T, err error) {
	// This comes first because opening a pipe can wait for ever.
	info, err := files.Stat(files.Background, location)
	if info.Folder || info.Stream {
		return result, fmt.Errorf("%s: a table must be a file, not a folder or a pipe", location)
	}
	if err == nil {
		result, err = files.With(files.Background, location, func(file files.File) (T, error) {
			return use(source{location, io.NewSectionReader(file, 0, file.Size())})
		})
	}
	return result, sheet.Worded(err)
}

// Is reports whether a location holds a feature table, as against a manifest of
// clips, a folder, a clip or an image. It reads only the start of the file, and
// is false for one that cannot be read.
func Is(location string) bool {
	if video.IsVideo(location) || video.IsImage(location) {
		return false
	}
	is, _ := withFile(location, func(s source) (bool, error) { return s.isTable(), nil })
	return is
}

func (s source) isTable() bool {
	if s.isNPZ() || s.isNPY() {
		return true
	}
	top, err := sheet.ReadTop(sheet.NewLines(s.location, io.NewSectionReader(s, 0, glanceBytes)))
	if err != nil || isBinary(top) {
		return false
	}
	return isLIBSVM(top) || isFeatureCSV(top)
}

func isBinary(top *sheet.Top) bool {
	for i := range top.Len() {
		if bytes.IndexByte(top.Line(i), 0) >= 0 {
			return true
		}
	}
	return false
}

func load(location string, like *Columns) (*Table, error) {
	return withFile(location, func(s source) (*Table, error) { return s.read(like) })
}

// read reads a table of any format. Like is nil for a training table.
func (s source) read(like *Columns) (*Table, error) {
	t := &Table{Source: s.location, arrays: s.isNPZ() || s.isNPY()}
	read := t.readText
	if t.arrays {
		read = t.readArrays
	}
	if err := read(s, like); err != nil {
		return nil, err
	}
	if t.Columns = t.own; like != nil {
		t.Columns = *like
	}
	t.Columns.Names, t.Columns.cells = slices.Clone(t.Columns.Names), nil
	if err := t.settleLabels(); err != nil {
		return nil, err
	}
	t.noteSharedRows()
	return t, nil
}

func (t *Table) readText(s source, like *Columns) error {
	top, err := sheet.ReadTop(s.lines())
	switch {
	case err != nil:
		return err
	case isBinary(top):
		return fmt.Errorf("%s: not a table; expected LIBSVM or CSV text in UTF-8, or a file named .npz or .npy", s.location)
	case isLIBSVM(top):
		return t.readLIBSVM(s, like)
	}
	return t.readCSV(s, top, like)
}
