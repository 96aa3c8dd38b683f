// Package table reads feature tables, in which each row is an example and each
// column a number that describes it: LIBSVM text, CSV, and NumPy's .npz and .npy.
// It also scales their columns.
//
// Every value that it returns is finite. A file with a fault is refused whole,
// with the fault's line, column and cause.
package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/kinema/learn/matrix"
)

// Tables are held densely, whatever their format.
const (
	maxRows    = 1_000_000   // Far more than a kernel machine trains on.
	maxColumns = 1_000_000   // Several times the longest Fisher vectors.
	maxValues  = 500_000_000 // 2 GB.
)

// Table is a loaded feature table.
type Table struct {
	Source  string // The location that it was loaded from.
	X       matrix.Dense
	Labels  []string // Nil if it has none. Numbers are written in one way: +1 and 1.0 are "1".
	Groups  []string // Nil if it has no group column.
	Test    []bool   // Nil if it has no split column.
	Lines   []int    // Each row's line, or its row from 1 in a NumPy file.
	Columns Columns
	Notes   []string // What was left out or assumed. Show them to the user.

	arrays bool    // Whether it is a NumPy file, which has rows and no lines.
	own    Columns // What the file itself calls the columns of X, for errors.
}

// Columns describes a table's features. A model keeps it, to read later tables alike.
type Columns struct {
	Count     int      `json:"count"`
	Names     []string `json:"names,omitempty"`      // From a CSV header, if there was one.
	Sparse    bool     `json:"sparse,omitempty"`     // Whether the table was LIBSVM text.
	ZeroBased bool     `json:"zero_based,omitempty"` // Whether its first column had the index 0, not 1.

	cells []int // In CSV without a header, each column's cell in a row, from 0.
}

// Name says where the user finds column j, from 0.
func (c Columns) Name(j int) string {
	switch {
	case c.Names != nil:
		return fmt.Sprintf("column %q", c.Names[j])
	case c.Sparse:
		return "index " + strconv.Itoa(j+c.firstIndex())
	case c.cells != nil:
		j = c.cells[j]
	}
	return "column " + strconv.Itoa(j+1)
}

func (c Columns) firstIndex() int {
	if c.ZeroBased {
		return 0
	}
	return 1
}

// Load reads a table to train on, which must have labels.
func Load(location string) (*Table, error) { return load(location, nil) }

// LoadLike reads a table to test or predict on, which need not have labels, and
// gives it the training table's columns. They are matched by name if both tables
// have names, by index in LIBSVM text, and otherwise by position.
func LoadLike(location string, c Columns) (*Table, error) {
	if c.Count < 1 || c.Count > maxColumns || (c.Names != nil && len(c.Names) != c.Count) {
		return nil, fmt.Errorf("%s: the training table's columns are damaged: a count of %d, with %d names", location, c.Count, len(c.Names))
	}
	return load(location, &c)
}

// CheckNonNegative returns an error that names the first negative value, if there is one.
func (t *Table) CheckNonNegative() error {
	at := slices.IndexFunc(t.X.Data, func(v float32) bool { return v < 0 })
	if at < 0 {
		return nil
	}
	return fmt.Errorf("%s: %s: %s: %v is negative, and the chi2 distance needs values from 0 up; use l1 or l2",
		t.Source, t.place(at/t.X.Cols), t.own.Name(at%t.X.Cols), t.X.Data[at])
}

// place says where the user finds row i.
func (t *Table) place(i int) string {
	if t.arrays {
		return "row " + strconv.Itoa(t.Lines[i])
	}
	return "line " + strconv.Itoa(t.Lines[i])
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, t.Source+": "+fmt.Sprintf(format, args...))
}

// checkSize refuses a shape that is past the limits, before any memory is set aside for it.
func checkSize(rows, columns int) error {
	switch {
	case rows > maxRows:
		return fmt.Errorf("more than the limit of %d rows", maxRows)
	case columns > maxColumns:
		return fmt.Errorf("%d columns are more than the limit of %d", columns, maxColumns)
	case int64(rows)*int64(columns) > maxValues:
		return fmt.Errorf("%d rows of %d columns are more than the limit of %d values, zeros included", rows, columns, maxValues)
	}
	return nil
}

// checkWidth refuses a dense table that is not as wide as the training table, if there is one.
func checkWidth(columns int, like *Columns) error {
	if like != nil && columns != like.Count {
		return fmt.Errorf("%d feature columns, but the training table has %d", columns, like.Count)
	}
	return nil
}

// fits reports whether a value is finite as a float32. The largest float32, when
// written in a few digits, lies a little above itself and rounds back.
func fits(value float64) bool { return math.Abs(value) < 0x1.ffffffp127 }

// unfit says why a feature's text is not a finite float32.
func unfit(text string) string {
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case text == "":
		return "the value is empty; fill in missing values, or remove the row"
	case math.IsNaN(value):
		return fmt.Sprintf("%q is not a number; fill in missing values, or remove the row", text)
	case math.IsInf(value, 0) && err == nil:
		return fmt.Sprintf("%q is infinite", text)
	case !fits(value):
		return fmt.Sprintf("%.40q is too large; the limit is ±3.4e38", text)
	}
	return fmt.Sprintf("%.40q is not a plain number", text)
}
