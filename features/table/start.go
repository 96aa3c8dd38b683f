package table

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"example.com/kinema/internal/sheet"
)

// start is where a CSV table begins, below any title.
type start struct {
	separator rune
	line      int        // Of the header, or else of the first row, from 0.
	titled    bool       // Whether there is text above that line.
	header    []string   // Nil if there is none.
	rows      [][]string // The first few rows.
}

// isNumeric reports whether a cell is meant as a number, even if it is one that will be refused.
func isNumeric(cell string) bool {
	if _, ok := sheet.ParseNumber(cell); ok {
		return true
	}
	value, err := strconv.ParseFloat(cell, 64)
	return err == nil && (math.IsNaN(value) || math.IsInf(value, 0))
}

func countNumeric(cells []string) (count int) {
	for _, cell := range cells {
		if isNumeric(cell) {
			count++
		}
	}
	return count
}

func isPathName(cell string) bool { return !isNumeric(cell) && sheet.Heading(cell) == "path" }

// isFeatureCSV reports whether the text has numbers or a very wide header, and no manifest's path column.
func isFeatureCSV(top *sheet.Top) bool {
	const wideHeader = 100 // Cells. No manifest has so many, and the rows below may lie beyond a glance.
	found := false
	for i := range top.Len() {
		for _, separator := range sheet.Separators {
			cells := top.Cells(i, separator)
			if slices.ContainsFunc(cells, isPathName) {
				// Below a row of numbers, "path" is a label.
				return found && countNumeric(cells) > 0
			}
			found = found || countNumeric(cells) > 0 || len(cells) > wideHeader
		}
	}
	return found
}

// findSeparator returns the separator that brings out the most numbers on the most
// lines. A tie goes against the comma, which may be a decimal mark.
func findSeparator(top *sheet.Top) (separator rune, found bool) {
	votes := map[rune]int{}
	for i := range top.Len() {
		best, most, widest := rune(0), 1, 0
		for _, candidate := range sheet.Separators {
			cells := top.Cells(i, candidate)
			// A line that a separator leaves whole says nothing for it.
			if count := countNumeric(cells); count > most || (count == most && (widest == 0 || len(cells) > 1)) {
				best, most, widest = candidate, count, len(cells)
			}
		}
		if best != 0 {
			if votes[best]++; votes[best] > votes[separator] {
				separator = best
			}
		}
	}
	return separator, separator != 0
}

// findStart finds the first row of numbers, and the header above it if there is one.
func findStart(top *sheet.Top, like *Columns) (start, error) {
	separator, found := findSeparator(top)
	if !found {
		return start{}, errors.New("found no rows of numbers; expected LIBSVM text, or CSV with commas, semicolons or tabs between cells")
	}
	var lines []int
	var rows [][]string
	for i := range top.Len() {
		if cells := top.Cells(i, separator); len(cells) > 0 {
			lines, rows = append(lines, i), append(rows, cells)
		}
	}
	width := usualWidth(rows)
	// A title may hold a number too, but is narrower than the table.
	first := slices.IndexFunc(rows, func(cells []string) bool {
		count := countNumeric(cells)
		return count > 1 || (count == 1 && len(cells) >= width)
	})
	at, hasHeader := findHeader(rows, first, width, like)
	s := start{separator: separator, line: lines[at], titled: at > 0, rows: rows[at:]}
	if hasHeader {
		s.header, s.rows = rows[at], rows[at+1:]
	}
	return s, nil
}

// usualWidth returns the commonest number of cells in the rows that hold numbers.
func usualWidth(rows [][]string) (width int) {
	votes := map[int]int{}
	for _, cells := range rows {
		if slices.ContainsFunc(cells, isNumeric) {
			if votes[len(cells)]++; votes[len(cells)] >= votes[width] {
				width = len(cells)
			}
		}
	}
	return width
}

// findHeader returns the header's row, or else the first row of numbers.
func findHeader(rows [][]string, first, width int, like *Columns) (at int, found bool) {
	// A title may be as wide as a narrow table, so a header of words counts even just below a row with numbers.
	for i, cells := range rows {
		if len(cells) > 1 && len(cells) >= width-1 && countNumeric(cells) == 0 && slices.ContainsFunc(cells, isLabelName) {
			if i <= first+1 {
				return i, true
			}
			break
		}
	}
	if isNumberedHeader(rows[first:], like) {
		return first, true
	}
	if above := first - 1; above >= 0 {
		cells := rows[above]
		if len(cells) >= width || (len(cells) > 1 && (len(cells) == width-1 || slices.ContainsFunc(cells, isLabelName))) {
			return above, true
		}
	}
	return first, false
}

// isNumberedHeader reports whether the first row, which holds numbers, names the
// columns: by wavelength, say, or by counting them as pandas does.
func isNumberedHeader(rows [][]string, like *Columns) bool {
	cells := rows[0]
	if at := slices.IndexFunc(cells, isLabelName); at >= 0 {
		// In a column of y and n, a "y" is a label.
		return !slices.ContainsFunc(rows[1:], func(other []string) bool {
			return at < len(other) && other[at] == cells[at] && !slices.Equal(other, cells)
		})
	}
	features := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return roleOf(cell) != featureRole })
	if like != nil && like.Names != nil {
		return slices.Equal(slices.Sorted(slices.Values(features)), slices.Sorted(slices.Values(like.Names)))
	}
	const fewestCounted = 4 // A real row may well be 0,1 or 0,1,2.
	for j, cell := range features {
		if cell != strconv.Itoa(j) {
			return false
		}
	}
	return len(features) >= fewestCounted || cells[0] == ""
}
