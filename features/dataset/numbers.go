package dataset

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// maxNumber is above any real time, frame or pixel, and fits an int everywhere.
const maxNumber = 1e9

var (
	decimalForm   = regexp.MustCompile(`^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$`)
	thousandsForm = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	clockForm     = regexp.MustCompile(`^(?:(\d{1,4}):([0-5]?\d)|(\d{1,6})):([0-5]\d)(?:[.,](\d+))?$`)
)

// decimalMarks settles whether a number such as 1,250 has a decimal mark or a
// thousands separator, by the way the table's other numbers are written.
type decimalMarks struct{ point, comma decimalMark }

type decimalMark struct {
	proven bool  // Some number, such as 2,5, can only be read with it as a decimal mark.
	doubt  error // The first number that needs that proof.
}

func (m decimalMarks) doubt() error {
	for _, mark := range []decimalMark{m.point, m.comma} {
		if mark.doubt != nil && !mark.proven {
			return mark.doubt
		}
	}
	return nil
}

// noteMark records what a number says about the table's decimal mark.
func (t *table) noteMark(column, cell string, value float64) {
	mark, customary := &t.marks.point, t.reader.Comma != ';'
	if strings.Contains(cell, ",") {
		mark, customary = &t.marks.comma, t.reader.Comma == ';'
	}
	// Only a comma-separated file settles 1.000, which nobody would type for 1.
	customary = customary && (t.reader.Comma == ',' || value != math.Trunc(value))
	switch {
	case !thousandsForm.MatchString(cell):
		mark.proven = true
	case !customary && mark.doubt == nil:
		mark.doubt = t.errorAt(t.line, "%s %q may be a decimal or be in thousands; write %s0 or %s",
			column, cell, cell, strings.NewReplacer(",", "", ".", "").Replace(cell))
	}
}

// number returns a cell that must hold a number, with a decimal point or comma.
func (t *table) number(column string) float64 {
	cell := t.required(column)
	if !decimalForm.MatchString(cell) {
		t.fail("%s %q is not a plain number", column, cell)
		return 0
	}
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || math.Abs(value) > maxNumber {
		t.fail("%s %q is too large", column, cell)
		return 0
	}
	if strings.ContainsAny(cell, ".,") {
		t.noteMark(column, cell, value)
	}
	return value
}

// frame returns a cell that must hold a frame's index.
func (t *table) frame(column string) int {
	value := t.number(column)
	if value < 0 || value != math.Trunc(value) {
		t.fail("%s %q is not a whole number from 0 up", column, t.text(column))
	}
	return int(value)
}

// seconds returns a cell that must hold a time: seconds, m:ss or h:mm:ss.
func (t *table) seconds(column string) float64 {
	cell := t.required(column)
	if clock := clockForm.FindStringSubmatch(cell); clock != nil {
		// The form admits only digits, so these cannot fail; absent hours are 0.
		hours, _ := strconv.Atoi(clock[1])
		minutes, _ := strconv.Atoi(cmp.Or(clock[2], clock[3]))
		seconds, _ := strconv.Atoi(clock[4])
		// Parsing the sum makes 1:01.1 exactly the number that 61.1 is.
		value, _ := strconv.ParseFloat(strconv.Itoa((hours*60+minutes)*60+seconds)+"."+clock[5], 64)
		return value
	}
	if !decimalForm.MatchString(cell) || strings.HasPrefix(cell, "-") {
		t.fail("%s %q is not a time; write seconds from 0 up, or h:mm:ss", column, cell)
	}
	return t.number(column)
}
