package sheet

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Separators are those that a table may have.
const Separators = ",;\t"

const (
	maxTopLines  = 100      // Room for any title and notes above the header.
	maxTopBytes  = 1 << 19  // Lines long enough to fill this are rows, not titles.
	minTopLines  = 4        // A title, a header and two rows, however long.
	maxSpanBytes = 64 << 10 // How far a quoted cell may run on from its line in the search for the header.
)

// Top is the first lines of a table, among which its header is found.
type Top struct {
	lines  *Lines
	text   []byte
	starts []int // Where each line begins in text, and where the last one ends.
}

// ReadTop reads the first lines.
func ReadTop(lines *Lines) (*Top, error) {
	t := &Top{lines: lines, starts: []int{0}}
	for t.Len() < maxTopLines && (t.Len() < minTopLines || len(t.text) < maxTopBytes) && lines.Next() {
		t.text = append(append(t.text, lines.Bytes()...), '\n')
		t.starts = append(t.starts, len(t.text))
	}
	return t, lines.Err()
}

// Len returns the number of lines.
func (t *Top) Len() int { return len(t.starts) - 1 }

// Line returns the text of line i, from 0.
func (t *Top) Line(i int) []byte { return t.text[t.starts[i] : t.starts[i+1]-1] }

// Cells returns the row that begins on line i, from 0. It is empty if there is none.
func (t *Top) Cells(i int, separator rune) []string {
	if len(t.Line(i)) == 0 {
		return nil
	}
	end := min(len(t.text), t.starts[i+1]+maxSpanBytes)
	cells, err := newCSV(bytes.NewReader(t.text[t.starts[i]:end]), separator).Read()
	if err != nil {
		return nil
	}
	return tidy(cells)
}

// From returns a reader of the whole table from line i, from 0, onwards. Call it once.
func (t *Top) From(i int, separator rune) *Reader {
	text := io.MultiReader(bytes.NewReader(t.text[t.starts[i]:]), &joined{lines: t.lines})
	// In a comma-separated file a point is always the decimal mark.
	return &Reader{Location: t.lines.Location, csv: newCSV(text, separator), above: i, point: decimalMark{proven: separator == ','}}
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t' // It would swallow empty cells between tabs.
	return reader
}

// tidy drops a row's padding and the empty cells at its end.
func tidy(cells []string) []string {
	for i, cell := range cells {
		cells[i] = Trim(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// Reader reads rows. Call Next for each, then the methods that read its cells,
// and Finish at the end. The first fault stops the reading and is kept for
// Finish, so callers need not check each cell.
type Reader struct {
	Location string
	Header   []string // Nil unless ReadHeader was called.
	Cells    []string // The current row, without padding or empty cells at its end. Valid until Next.
	Width    int      // The number of its cells, with those empty ones.
	Line     int      // Its line, from 1.

	csv          *csv.Reader
	above        int // Lines above the first one read.
	rows         int
	err          error
	broken       bool // No row can be read after err.
	point, comma decimalMark
}

// ReadHeader takes the next row as the header.
func (r *Reader) ReadHeader() {
	r.read()
	r.Header = slices.Clone(r.Cells)
}

func (r *Reader) read() bool {
	cells, err := r.csv.Read()
	if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
		r.Line = r.above + parseErr.StartLine
		r.Fail(`a quotation mark is out of place or not closed; write a cell that holds one as "5"" nail"`)
	} else if !errors.Is(err, io.EOF) {
		r.err = err
	}
	if r.broken = err != nil; r.broken {
		return false
	}
	line, _ := r.csv.FieldPos(0)
	r.Line, r.Width, r.Cells = r.above+line, len(cells), tidy(cells)
	return true
}

// Next moves to the next row. It skips empty rows, and the header where joined files repeat it.
func (r *Reader) Next() bool {
	for r.err == nil && r.read() {
		if len(r.Cells) > 0 && !slices.Equal(r.Cells, r.Header) {
			r.rows++
			return true
		}
	}
	return false
}

// Separator returns the character between cells.
func (r *Reader) Separator() rune { return r.csv.Comma }

// Finish returns the table's first fault.
func (r *Reader) Finish() error {
	switch {
	case r.err != nil:
		return r.err
	case r.rows == 0:
		return fmt.Errorf("%s: no rows below the header", r.Location)
	}
	return cmp.Or(r.point.check(r.comma), r.comma.check(r.point))
}

// Fail records a fault of the current row, unless there is an earlier one.
func (r *Reader) Fail(format string, args ...any) {
	if r.err == nil {
		r.err = ErrorAt(r.Location, r.Line, format, args...)
	}
}

// TakeFault returns the current row's fault and forgets it, so that reading goes on. One that ends the text stays for Finish.
func (r *Reader) TakeFault() (fault error) {
	if !r.broken {
		fault, r.err = r.err, nil
	}
	return fault
}

// Cell returns cell i of the current row. It is empty if there is no such cell.
func (r *Reader) Cell(i int) string {
	if i < 0 || i >= len(r.Cells) {
		return ""
	}
	return r.Cells[i]
}

// Text returns a copy of cell i, which must be fit to be a name. Column is for errors.
func (r *Reader) Text(column string, i int) string {
	if err := CheckText(column, r.Cell(i)); err != nil {
		r.Fail("%v", err)
		return ""
	}
	return strings.Clone(r.Cell(i)) // The cell itself would keep its whole line in memory.
}

// AllOrNone checks a column that is filled in every row or in none. A gap is
// often a spreadsheet's merged cell, and guessing at it could leak test data.
type AllOrNone struct {
	Column            string
	filledAt, emptyAt int // The latest such lines.
	failed            bool
}

// Check takes the column's cell on a line, and fails at the first that is of the other kind.
func (c *AllOrNone) Check(location string, line int, cell string) error {
	if cell == "" {
		c.emptyAt = line
	} else {
		c.filledAt = line
	}
	if c.emptyAt > 0 && c.filledAt > 0 && !c.failed {
		c.failed = true
		return ErrorAt(location, c.emptyAt, "%s is empty, but line %d has one; give it in every row or in none", c.Column, c.filledAt)
	}
	return nil
}

// Read returns cell i of the current row, as Text does, and checks it.
func (c *AllOrNone) Read(r *Reader, i int) string {
	cell := r.Text(c.Column, i)
	if r.err == nil {
		r.err = c.Check(r.Location, r.Line, cell)
	}
	return cell
}

// Split reads cell i of the current row as Read does, as the name of a split.
func (c *AllOrNone) Split(r *Reader, i int) (test, given bool) {
	cell := c.Read(r, i)
	if cell == "" {
		return false, false
	}
	if test, given = SplitNamed(cell); !given {
		r.Fail("split %q is neither train nor test", cell)
	}
	return test, given
}

// Filled reports whether any cell of the column holds something.
func (c *AllOrNone) Filled() bool { return c.filledAt > 0 }
