package dataset

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"example.com/kinema/internal/sheet"
)

// maxNumber is above any real time, frame or pixel, and fits an int everywhere.
const maxNumber = 1e9

var clockForm = regexp.MustCompile(`^(?:(\d{1,4}):([0-5]?\d)|(\d{1,6})):([0-5]\d)(?:[.,](\d+))?$`)

// number returns a cell that must hold a number, with a decimal point or comma.
func (t *table) number(column string) float64 {
	cell := t.required(column)
	value, ok := t.Number(column, cell)
	if !ok {
		t.Fail("%s %q is not a plain number", column, cell)
		return 0
	}
	if math.Abs(value) > maxNumber {
		t.Fail("%s %q is too large", column, cell)
		return 0
	}
	return value
}

// frame returns a cell that must hold a frame's index.
func (t *table) frame(column string) int {
	value := t.number(column)
	if value < 0 || value != math.Trunc(value) {
		t.Fail("%s %q is not a whole number from 0 up", column, t.text(column))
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
	if _, ok := sheet.ParseNumber(cell); !ok || strings.HasPrefix(cell, "-") {
		t.Fail("%s %q is not a time; write seconds from 0 up, or h:mm:ss", column, cell)
	}
	return t.number(column)
}
