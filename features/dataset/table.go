package dataset

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/kinema/internal/store"
)

const (
	maxTableBytes  = 256 << 20 // About four million boxes, or forty hours of video.
	maxHeaderLine  = 100       // Room for any title and notes above the header.
	maxHeaderBytes = 64 << 10  // With it, the search for the header is quick in a file that is no table.
	maxCellBytes   = 4096      // The longest path that Linux takes.
)

// table reads a CSV file as people and spreadsheets save it. Call next for each
// row, then the methods that read its cells, and finish at the end. The first
// fault stops the reading and is kept for finish, so callers need not check each cell.
type table struct {
	location string
	dir      string // Absolute. Paths in the table are relative to it.
	reader   *csv.Reader
	header   []string
	columns  map[string]int // Where each known column is.
	unknown  []string       // The other columns' names.
	above    int            // Lines above the header.

	cells []string // The current row.
	line  int
	rows  int
	err   error

	marks   decimalMarks
	located map[string]string // The absolute path of each name seen.
}

func openTable(location string, required, optional []string) (*table, error) {
	text, err := readText(location)
	if err != nil {
		return nil, worded(err)
	}
	dir, err := absolute(filepath.Dir(location))
	if err != nil {
		return nil, worded(err)
	}
	return parseTable(location, dir, text, required, optional)
}

func readText(location string) ([]byte, error) {
	if err := store.CheckLocal(location); err != nil {
		return nil, err
	}
	file, err := os.Open(location)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	tooLarge := fmt.Errorf("%s: too large for a table; the limit is %d MiB", location, maxTableBytes>>20)
	if info, err := file.Stat(); err == nil && info.Size() > maxTableBytes {
		return nil, tooLarge
	}
	decoded := transform.NewReader(file, textunicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxTableBytes+1))
	if len(text) > maxTableBytes {
		return nil, tooLarge
	}
	return text, err
}

// parseTable finds the header: the first line that has the required columns, with any delimiter.
func parseTable(location, dir string, text []byte, required, optional []string) (*table, error) {
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	t := &table{location: location, dir: dir, located: map[string]string{}}
	lacking := required
	for ; t.above < maxHeaderLine && len(text) > 0; t.above++ {
		for _, delimiter := range ",;\t" {
			header, err := newReader(text[:min(len(text), maxHeaderBytes)], delimiter).Read()
			if err != nil {
				continue
			}
			absent := slices.DeleteFunc(slices.Clone(required), func(column string) bool {
				return slices.ContainsFunc(header, func(cell string) bool { return heads(cell, column) })
			})
			if len(absent) == 0 {
				t.reader = newReader(text, delimiter)
				t.readHeader(slices.Concat(required, optional))
				return t, t.err
			}
			if len(absent) < len(lacking) {
				lacking = absent
			}
		}
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	if len(lacking) < len(required) {
		return nil, fmt.Errorf("%s: the header has no %q column; it needs %s", location, lacking[0], strings.Join(required, ","))
	}
	return nil, fmt.Errorf("%s: found no header with the columns %s; expected CSV text in UTF-8", location, strings.Join(required, ","))
}

func newReader(text []byte, delimiter rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = delimiter != '\t' // It would swallow empty cells between tabs.
	return reader
}

var wordJoiners = strings.NewReplacer("_", "", "-", "")

// heads reports whether a header's cell, such as "End Frame", names a column, such as "end_frame".
func heads(cell, column string) bool {
	return wordJoiners.Replace(folded(cell)) == wordJoiners.Replace(column)
}

func (t *table) readHeader(known []string) {
	t.read()
	t.header, t.columns = t.cells, map[string]int{}
	for i, cell := range t.header {
		match := slices.IndexFunc(known, func(column string) bool { return heads(cell, column) })
		if match < 0 {
			if cell != "" {
				t.unknown = append(t.unknown, cell)
			}
			continue
		}
		if _, twice := t.columns[known[match]]; twice {
			t.fail("the header has two %q columns", known[match])
		}
		t.columns[known[match]] = i
	}
}

// read reads a record, and drops its padding and the empty cells at its end.
func (t *table) read() bool {
	cells, err := t.reader.Read()
	if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
		t.line = t.above + parseErr.StartLine
		t.fail(`a quotation mark is out of place or not closed; write a cell that holds one as "5"" nail"`)
	}
	if err != nil {
		return false
	}
	line, _ := t.reader.FieldPos(0)
	t.line = t.above + line
	for i, cell := range cells {
		cells[i] = strings.TrimFunc(cell, blank)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	t.cells = cells
	return true
}

// next moves to the next row. It skips empty rows, and the header where joined files repeat it.
func (t *table) next() bool {
	for t.err == nil && t.read() {
		if len(t.cells) == 0 || slices.Equal(t.cells, t.header) {
			continue
		}
		if len(t.cells) > len(t.header) {
			t.fail("%d cells, but the header names %d; put quotation marks round a cell that holds %q",
				len(t.cells), len(t.header), t.reader.Comma)
			return false
		}
		t.rows++
		return true
	}
	return false
}

// finish returns the table's first fault.
func (t *table) finish() error {
	switch {
	case t.err != nil:
		return t.err
	case t.rows == 0:
		return fmt.Errorf("%s: no rows below the header", t.location)
	}
	return t.marks.doubt()
}

func (t *table) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s: line %d: %s", t.location, line, fmt.Sprintf(format, args...))
}

// fail records a fault of the current row, unless there is an earlier one.
func (t *table) fail(format string, args ...any) {
	if t.err == nil {
		t.err = t.errorAt(t.line, format, args...)
	}
}

// text returns a cell of the current row. It is empty if the column is absent.
func (t *table) text(column string) string {
	i, ok := t.columns[column]
	if !ok || i >= len(t.cells) {
		return ""
	}
	switch cell := t.cells[i]; {
	case len(cell) > maxCellBytes:
		t.fail("%s is longer than %d bytes", column, maxCellBytes)
	case !utf8.ValidString(cell):
		t.fail("%s %q is not UTF-8; save the file as CSV UTF-8", column, cell)
	case strings.ContainsFunc(cell, unicode.IsControl):
		t.fail("%s %q holds a line break, tab or control character", column, cell)
	default:
		return cell
	}
	return ""
}

// required returns a cell that must not be empty.
func (t *table) required(column string) string {
	cell := t.text(column)
	if cell == "" {
		t.fail("%s is empty", column)
	}
	return cell
}

// clip returns the current row's path cell, and the absolute path that it means.
func (t *table) clip() (name, path string) {
	name = t.required("path")
	if _, seen := t.located[name]; !seen {
		if err := store.CheckLocal(name); err != nil {
			t.fail("%v", worded(err))
		}
		t.located[name] = locate(t.dir, name)
	}
	return name, t.located[name]
}
