package dataset

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

const (
	maxTableBytes = 256 << 20 // About four million boxes, or forty hours of video.
	maxFaults     = 100       // A file with more is wrong as a whole.
)

// readText returns a file that is within the limit.
func readText(location string) ([]byte, error) {
	text, err := files.With(files.Background, location, func(file files.File) (text []byte, err error) {
		if file.Size() <= maxTableBytes {
			text, err = io.ReadAll(io.LimitReader(file, maxTableBytes+1)) // A pipe has no size to check.
		}
		if max(file.Size(), int64(len(text))) > maxTableBytes {
			return nil, fmt.Errorf("%s: too large for a table; the limit is %d MiB", location, maxTableBytes>>20)
		}
		return text, err
	})
	return text, sheet.Worded(err)
}

func readTop(location string, text []byte) (*sheet.Top, error) {
	return sheet.ReadTop(sheet.NewLines(location, bytes.NewReader(text)))
}

// table reads the rows below a header. A faulty row does not stop it.
type table struct {
	*sheet.Reader
	clips   *locator
	columns map[string]int // Where each known column is.
	above   [][]string     // The rows above the header.
	faults  []error

	// A table with no path column is about one recording.
	ownName, ownPath string
	groups, splits   sheet.AllOrNone
}

// next moves to the next row, past any that is wider than the header.
func (t *table) next() bool {
	for t.sound(); len(t.faults) < maxFaults && t.Next(); t.sound() {
		if len(t.Cells) <= len(t.Header) {
			return true
		}
		t.Fail("%d cells, but the header names %d; put quotation marks round a cell that holds %q",
			len(t.Cells), len(t.Header), t.Separator())
	}
	return false
}

// sound reports whether the current row has been read without a fault.
func (t *table) sound() bool {
	fault := t.TakeFault()
	if fault != nil {
		t.faults = append(t.faults, fault)
	}
	return fault == nil
}

// finish returns the table's faults.
func (t *table) finish() []error {
	if err := t.Finish(); err != nil {
		return append(t.faults, err)
	}
	return t.faults
}

// unknown returns where the other columns with headings are.
func (t *table) unknown() (places []int) {
	known := map[int]bool{}
	for _, i := range t.columns {
		known[i] = true
	}
	for i, heading := range t.Header {
		if heading != "" && !known[i] {
			places = append(places, i)
		}
	}
	return places
}

func (t *table) has(column string) bool { return t.place(column) >= 0 }

// place returns where a column is, or −1 if it is absent.
func (t *table) place(column string) int {
	if i, ok := t.columns[column]; ok {
		return i
	}
	return -1
}

// text returns a cell of the current row. It is empty if the column is absent.
func (t *table) text(column string) string {
	cell := t.Text(column, t.place(column))
	if len(cell) > 1 && cell[0] == '\'' && strings.ContainsAny(cell[1:2], "=+-@") {
		return cell[1:] // The apostrophe only kept a spreadsheet from running it, as in our own CSV.
	}
	return cell
}

// required returns a cell that must not be empty.
func (t *table) required(column string) string {
	cell := t.text(column)
	if cell == "" {
		t.Fail("%s is empty", column)
	}
	return cell
}

// clip returns the current row's path cell, and the absolute path that it means.
func (t *table) clip() (name, path string) {
	if !t.has("path") {
		if at := slices.IndexFunc(t.Cells, video.IsVideo); at >= 0 {
			t.Fail("the header has no path column, but %s names a video; give --columns path=%s", t.Cells[at], t.Header[at])
		}
		return t.ownName, t.ownPath
	}
	name = t.required("path")
	if cell := t.Cell(t.place("path")); cell == "'"+name && t.clips.exists(t.clips.asWritten(cell)) {
		name = cell // The apostrophe is the file's own.
	}
	path, err := t.clips.locate(name)
	if err != nil {
		t.Fail("%v", sheet.Worded(err))
	}
	return name, path
}

// row returns the current row's line, group and split.
func (t *table) row() Row {
	row := Row{Line: t.Line, Group: norm.NFC.String(t.groups.Read(t.Reader, t.place("group")))}
	row.Test, _ = t.splits.Split(t.Reader, t.place("split"))
	return row
}
