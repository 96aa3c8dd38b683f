package dataset

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

const maxTableBytes = 256 << 20 // About four million boxes, or forty hours of video.

// table reads a CSV file of clips, whose columns are known by name.
type table struct {
	*sheet.Reader
	clips   *locator
	columns map[string]int // Where each known column is.
	unknown []string       // The other columns' names.
}

// readTable finds a file's header, and returns what read makes of its rows.
func readTable[T any](location string, required, optional []string, read func(*table) (T, error)) (T, error) {
	result, err := files.With(files.Background, location, func(file files.File) (result T, err error) {
		tooLarge := fmt.Errorf("%s: too large for a table; the limit is %d MiB", location, maxTableBytes>>20)
		if file.Size() > maxTableBytes {
			return result, tooLarge
		}
		dir, err := absolute(files.Dir(location))
		if err != nil {
			return result, err
		}
		limited := &io.LimitedReader{R: file, N: maxTableBytes + 1} // A pipe has no size to check.
		t, err := parseTable(location, dir, limited, required, optional)
		if err != nil {
			return result, err
		}
		if result, err = read(t); limited.N == 0 {
			err = tooLarge
		}
		return result, cmp.Or(t.clips.err, err)
	})
	return result, sheet.Worded(err)
}

// parseTable finds the header: the first line that has the required columns, with any separator.
func parseTable(location, dir string, text io.Reader, required, optional []string) (*table, error) {
	top, err := sheet.ReadTop(sheet.NewLines(location, text))
	if err != nil {
		return nil, err
	}
	lacking := required
	for line := range top.Len() {
		for _, separator := range sheet.Separators {
			header := top.Cells(line, separator)
			absent := slices.DeleteFunc(slices.Clone(required), func(column string) bool {
				return slices.ContainsFunc(header, func(cell string) bool { return heads(cell, column) })
			})
			if len(absent) == 0 {
				t := &table{Reader: top.From(line, separator), clips: newLocator(dir), columns: map[string]int{}}
				t.readHeader(slices.Concat(required, optional))
				return t, nil
			}
			if len(absent) < len(lacking) {
				lacking = absent
			}
		}
	}
	if len(lacking) < len(required) {
		return nil, fmt.Errorf("%s: the header has no %q column; it needs %s", location, lacking[0], strings.Join(required, ","))
	}
	return nil, fmt.Errorf("%s: found no header with the columns %s; expected CSV text in UTF-8", location, strings.Join(required, ","))
}

// heads reports whether a header's cell, such as "End Frame", names a column, such as "end_frame".
func heads(cell, column string) bool {
	return len(cell) <= sheet.MaxCellBytes && sheet.Heading(cell) == sheet.Heading(column)
}

func (t *table) readHeader(known []string) {
	t.ReadHeader()
	for i, cell := range t.Header {
		match := slices.IndexFunc(known, func(column string) bool { return heads(cell, column) })
		if match < 0 {
			if cell != "" {
				t.unknown = append(t.unknown, cell)
			}
			continue
		}
		if _, twice := t.columns[known[match]]; twice {
			t.Fail("the header has two %q columns", known[match])
		}
		t.columns[known[match]] = i
	}
}

// next moves to the next row, and refuses one that is wider than the header.
func (t *table) next() bool {
	if !t.Next() {
		return false
	}
	if len(t.Cells) > len(t.Header) {
		t.Fail("%d cells, but the header names %d; put quotation marks round a cell that holds %q",
			len(t.Cells), len(t.Header), t.Separator())
		return false
	}
	return true
}

// place returns where a column is, or −1 if it is absent.
func (t *table) place(column string) int {
	if i, ok := t.columns[column]; ok {
		return i
	}
	return -1
}

// text returns a cell of the current row. It is empty if the column is absent.
func (t *table) text(column string) string { return t.Text(column, t.place(column)) }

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
	name = t.required("path")
	path, err := t.clips.locate(name)
	if err != nil {
		t.Fail("%v", sheet.Worded(err))
	}
	return name, path
}
