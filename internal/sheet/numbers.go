package sheet

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// ParseNumber reads a plain number, with a decimal point or comma and perhaps an
// exponent. One that is too large for a float64 becomes an infinity.
func ParseNumber(cell string) (value float64, ok bool) {
	replaced := false // A second comma is refused, so that a whole line of cells is not copied again for each.
	for i := range len(cell) {
		switch c := cell[i]; {
		case c == ',' && !replaced:
			cell, replaced = strings.Replace(cell, ",", ".", 1), true
		case (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E':
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

var thousandsForm = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)

// decimalMark settles whether a number such as 1,250 has a decimal mark or a
// thousands separator, by the way the table's other numbers are written.
type decimalMark struct {
	proven  bool  // Some number, such as 2,5, can only be read with it as a decimal mark.
	doubt   error // The first number that needs that proof.
	assumed error // The first that needs it only if the other mark is proven.
}

// check returns the fault of a number that is still in doubt once the table is read.
func (m decimalMark) check(other decimalMark) error {
	switch {
	case m.proven:
		return nil
	case m.doubt == nil && other.proven:
		return m.assumed
	}
	return m.doubt
}

// Number reads a cell of the current row as ParseNumber does. If it may also be
// in thousands, and no other number settles that, Finish fails and names the column.
func (r *Reader) Number(column, cell string) (value float64, ok bool) {
	if value, ok = ParseNumber(cell); !ok {
		return 0, false
	}
	separator := r.csv.Comma
	switch {
	case !r.comma.proven && strings.Contains(cell, ","):
		r.noteMark(&r.comma, separator == ';' && value != math.Trunc(value), column, cell)
	case !r.point.proven && strings.Contains(cell, "."):
		r.noteMark(&r.point, separator == '\t' && value != math.Trunc(value), column, cell)
	}
	return value, true
}

// noteMark records what a number says about a decimal mark. Customary means that
// the mark goes with the separator, and that the number is not like 1.000, which
// nobody would type for 1.
func (r *Reader) noteMark(mark *decimalMark, customary bool, column, cell string) {
	first := &mark.doubt
	if customary {
		first = &mark.assumed
	}
	switch {
	case !thousandsForm.MatchString(cell):
		mark.proven = true
	case *first == nil:
		*first = ErrorAt(r.Location, r.Line, "%s %q may be a decimal or be in thousands; write %s0 or %s",
			column, cell, cell, strings.NewReplacer(",", "", ".", "").Replace(cell))
	}
}
