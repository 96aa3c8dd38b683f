package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/kinema/internal/sheet"
)

// headings holds the user's own heading for each column that has one.
type headings map[string]string

// nameable are the columns that a user can give a heading for.
var nameable = []string{
	"path", "label", "group", "split", "start", "end", "duration", "start_frame", "end_frame", "frame", "time", "status", "subject",
}

func parseHeadings(text string) (headings, error) {
	h := headings{}
	if text == "" {
		return h, nil
	}
	for pair := range strings.SplitSeq(text, ",") {
		name, heading, _ := strings.Cut(pair, "=")
		at := slices.IndexFunc(nameable, func(column string) bool { return sheet.Heading(column) == sheet.Heading(name) })
		switch heading = sheet.Trim(heading); {
		case at < 0 || heading == "":
			return nil, fmt.Errorf("columns: %q is not NAME=HEADING, where NAME is one of %s", pair, strings.Join(nameable, ", "))
		case h[nameable[at]] != "":
			return nil, fmt.Errorf("columns: %s is given twice", nameable[at])
		}
		h[nameable[at]] = heading
	}
	return h, nil
}

// A form is a kind of table, which is known by its header.
type form struct {
	required, optional []string
	// spellings has the headings of the columns, the best first. Nil means their own names.
	spellings map[string][]string
	read      func(*reader, *table)
}

var manifestForm = form{
	required: []string{"path", "label"},
	optional: []string{"path", "group", "split", "start", "end", "start_frame", "end_frame", "frame"},
	read:     (*reader).manifest,
}

// forms returns the kinds of table that hold labels, the most particular first.
func forms(own headings) []form {
	all := []form{borisBouts, borisEvents, manifestForm}
	if own["start"]+own["start_frame"]+own["frame"] != "" { // Then columns called Time and Status are not BORIS's.
		all = []form{borisBouts, manifestForm}
	}
	for _, required := range [][]string{{"label", "start"}, {"label", "start_frame"}, {"frame"}} {
		all = append(all, form{required, append(slices.Clone(manifestForm.optional), "label"), nil, (*reader).manifest})
	}
	return all
}

// match returns where a form's columns are in a header, and the headings of the required ones that are not.
// A column that the user has named is required. Cells has the places of each heading.
func (f form) match(cells map[string][]int, own headings) (places map[string][]int, absent []string) {
	places, taken := map[string][]int{}, map[string]bool{}
	for _, heading := range own {
		taken[sheet.Heading(heading)] = true
	}
	for _, column := range slices.Concat(f.required, slices.Sorted(maps.Keys(own)), f.optional) {
		spellings := []string{column}
		if own[column] != "" {
			spellings = []string{own[column]}
		} else if f.spellings != nil {
			spellings = f.spellings[column]
		}
		at := slices.IndexFunc(spellings, func(s string) bool {
			return cells[sheet.Heading(s)] != nil && (own[column] != "" || !taken[sheet.Heading(s)])
		})
		if at >= 0 {
			places[column] = cells[sheet.Heading(spellings[at])]
		} else if (own[column] != "" || slices.Contains(f.required, column)) && !slices.Contains(absent, spellings[0]) {
			absent = append(absent, spellings[0])
		}
	}
	return places, absent
}

// A header is a line that names a form's columns.
type header struct {
	line      int
	separator rune
	form      form
	places    map[string][]int
}

// eachHeader calls try on each line that could be a header, with each separator, until it returns true.
func eachHeader(top *sheet.Top, try func(line int, separator rune, cells map[string][]int) bool) bool {
	for line := range top.Len() {
		for _, separator := range sheet.Separators {
			row, cells := top.Cells(line, separator), map[string][]int{}
			for i, cell := range row {
				if _, isNumber := sheet.ParseNumber(cell); !isNumber && len(cell) <= sheet.MaxCellBytes {
					cells[sheet.Heading(cell)] = append(cells[sheet.Heading(cell)], i)
				}
			}
			if len(row) > 1 && len(cells) > 0 && try(line, separator, cells) {
				return true
			}
		}
	}
	return false
}

// findHeader finds the first line that has the required columns of a form.
func findHeader(top *sheet.Top, own headings, forms ...form) (h header, found bool) {
	found = eachHeader(top, func(line int, separator rune, cells map[string][]int) bool {
		return slices.ContainsFunc(forms, func(f form) bool {
			places, absent := f.match(cells, own)
			h = header{line, separator, f, places}
			return len(absent) == 0
		})
	})
	return h, found
}

// noHeader says what the likeliest header lacks.
func noHeader(location string, top *sheet.Top, own headings, f form) error {
	_, needed := f.match(nil, own)
	lacking := needed
	eachHeader(top, func(_ int, _ rune, cells map[string][]int) bool {
		if _, absent := f.match(cells, own); len(absent) < len(lacking) {
			lacking = absent
		}
		return false
	})
	if len(lacking) < len(needed) {
		return fmt.Errorf("%s: the header has no %q column; it needs %s", location, lacking[0], strings.Join(needed, ","))
	}
	return fmt.Errorf("%s: found no header with the columns %s", location, strings.Join(needed, ","))
}

// open returns the table below the header.
func (h header) open(top *sheet.Top, clips *locator) *table {
	t := &table{clips: clips, columns: map[string]int{}, groups: sheet.AllOrNone{Column: "group"}, splits: sheet.AllOrNone{Column: "split"}}
	for line := range h.line {
		t.above = append(t.above, top.Cells(line, h.separator))
	}
	t.Reader = top.From(h.line, h.separator)
	t.ReadHeader()
	for _, column := range slices.Sorted(maps.Keys(h.places)) {
		if t.columns[column] = h.places[column][0]; len(h.places[column]) > 1 {
			t.Fail("the header has two %q columns", column)
		}
	}
	return t
}
