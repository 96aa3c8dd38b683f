package table

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/sheet"
)

func (t *Table) readCSV(s source, top *sheet.Top, like *Columns) error {
	start, err := findStart(top, like)
	if err != nil {
		return fmt.Errorf("%s: %w", s.location, err)
	}
	if start.titled {
		t.note("the table begins on line %d; the lines above are left out", start.line+1)
	}
	if start.header != nil && countNumeric(start.header) == len(start.header) {
		t.note("line %d is taken for the columns' names, not for a row", start.line+1)
	}
	reader := top.From(start.line, start.separator)
	var cells layout
	if start.header != nil {
		reader.ReadHeader()
		cells, err = t.namedLayout(start, like)
	} else {
		cells, err = t.bareLayout(start, like)
	}
	if err != nil {
		return sheet.ErrorAt(s.location, start.line+1, "%v", err)
	}
	rows, err := countRows(s, start, len(cells.features))
	if err != nil {
		return err
	}
	t.X.Cols, t.X.Data = len(cells.features), make([]float32, 0, rows*len(cells.features))
	t.readRows(reader, cells, like == nil)
	if err := reader.Finish(); err != nil {
		return err
	}
	t.dropTotals()
	return nil
}

// countRows returns a number of rows that the table does not exceed.
func countRows(s source, start start, columns int) (int, error) {
	rows, lines := 0, s.lines()
	for lines.Next() {
		// A shorter line cannot hold a character for each feature. Spreadsheets save empty rows as separators.
		short := len(bytes.TrimLeft(lines.Bytes(), sheet.Separators)) < columns
		if lines.Number <= start.line || short || (start.header != nil && lines.Number == start.line+1) {
			continue
		}
		rows++
		if err := checkSize(rows, columns); err != nil {
			return 0, sheet.ErrorAt(s.location, lines.Number, "%v", err)
		}
	}
	return rows, lines.Err()
}

func (t *Table) readRows(r *sheet.Reader, cells layout, needLabels bool) {
	labels, groups, splits := sheet.AllOrNone{Column: "label"}, sheet.AllOrNone{Column: "group"}, sheet.AllOrNone{Column: "split"}
	names := make([]string, len(cells.features))
	for j := range names {
		names[j] = t.own.Name(j)
	}
	for r.Next() {
		cells.checkRow(r)
		t.X.Rows, t.Lines = t.X.Rows+1, append(t.Lines, r.Line)
		for j, at := range cells.features {
			value, ok := r.Number(names[j], r.Cell(at))
			if !ok || !fits(value) {
				r.Fail("%s: %s", names[j], unfitCell(r.Cell(at), r.Header != nil && t.X.Rows == 1))
				return
			}
			t.X.Data = append(t.X.Data, float32(value))
		}
		if label := labels.Read(r, cells.label); label != "" || needLabels {
			t.Labels = append(t.Labels, label)
		}
		if group := groups.Read(r, cells.group); group != "" {
			t.Groups = append(t.Groups, group)
		}
		if test, given := splits.Split(r, cells.split); given {
			t.Test = append(t.Test, test)
		}
	}
}

// checkRow refuses a ragged row, and a value in a column that has no name.
func (l layout) checkRow(r *sheet.Reader) {
	if len(r.Cells) > l.width || r.Width < l.needed {
		expected := "the first row has " + strconv.Itoa(l.width)
		if r.Header != nil {
			expected = "the header names " + strconv.Itoa(l.width)
		}
		r.Fail("%d cells, but %s", len(r.Cells), expected)
	}
	if at := slices.IndexFunc(l.spacers, func(at int) bool { return r.Cell(at) != "" }); at >= 0 {
		r.Fail("column %d holds %.40q but has no name in the header", l.spacers[at]+1, r.Cell(l.spacers[at]))
	}
}

// unfitCell says why a cell is not a feature. Words just below the header may be a whole column of them.
func unfitCell(cell string, belowHeader bool) string {
	switch {
	case video.IsVideo(cell) || video.IsImage(cell):
		return unfit(cell) + `; name the column "path" if this is a list of clips, or "id" to leave it out`
	case belowHeader && cell != "" && !isNumeric(cell):
		return unfit(cell) + `; if the column is not a feature, name it "id" to leave it out`
	}
	return unfit(cell)
}
