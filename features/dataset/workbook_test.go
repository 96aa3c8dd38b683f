package dataset

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestWorkbooks(t *testing.T) {
	dir, book := tree(t, "day2.mp4"), excelize.NewFile()
	fill := func(name string, rows ...[]any) {
		_, err := book.NewSheet(name)
		must(t, err)
		for i, row := range rows {
			cell, _ := excelize.CoordinatesToCellName(1, i+1)
			must(t, book.SetSheetRow(name, cell, &row))
		}
	}
	format := func(cell, code string) {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		must(t, err)
		must(t, book.SetCellStyle("day1", cell, cell, style))
	}
	const day = 86400.0
	fill("Sheet1", []any{"How to score"})
	fill("day1", []any{"Scored by Ann"}, nil, []any{"Path", "Label", "Start", "End", "Notes"},
		[]any{"a.mp4", "007", 61.25 / day, 120 / day, "two\nlines"}, []any{"a.mp4", 3, 130.125, "2:20"}, []any{"a.mp4", "x", 3600 / day, 90000 / day})
	for cell, code := range map[string]string{"C4": "mm:ss.0", "D4": "mm:ss", "C5": "0", "C6": "h:mm:ss", "D6": "[h]:mm:ss"} {
		format(cell, code)
	}
	fill("day2", []any{"label", "start", "end"}, []any{"y", 0.1, 2})
	fill("old", []any{"path", "label"}, []any{"b.mp4", "z"})
	must(t, book.SetSheetVisible("old", false))
	fill("typed", []any{"path", "label", "start"}, []any{"b.mp4", "z", 5400 / day})
	typed, err := book.NewStyle(&excelize.Style{NumFmt: 20}) // what Excel makes of 1:30
	must(t, errors.Join(err, book.SetCellStyle("typed", "C2", "C2", typed), book.SetSheetVisible("typed", false)))
	path := filepath.Join(dir, "labels.xlsx")
	must(t, book.SaveAs(path))

	set := load(t, path)
	equal(t, described(dir, set.Rows), []string{"a.mp4 007 61.25 s to 120 s", "a.mp4 3 130.125 s to 140 s", "a.mp4 x 3600 s to 90000 s", "day2.mp4 y 0.1 s to 2 s"})
	equal(t, set.Rows[1].Line, 5)
	equal(t, set.Notes[0], path+"[Sheet1]: found no header with the columns path,label; the sheet is left out")
	equal(t, described(dir, loadWith(t, path, Options{Sheet: "OLD"}).Rows), []string{"b.mp4 z"})
	_, err = Load(path, Options{Sheet: "new"})
	refused(t, err, "the sheets are Sheet1, day1, day2, old")
	_, err = Load(path, Options{Sheet: "Sheet1"})
	refused(t, err, "labels.xlsx[Sheet1]: found no header")

	_, err = Load(path, Options{Sheet: "typed"})
	refused(t, err, `labels.xlsx[typed]: line 2: start "01:30 (stored as hours and minutes)" is not a time`)

	_, err = Load(write(t, dir, "text.xlsx", "path,label\na,b"), Options{})
	refused(t, err, "text.xlsx: not an .xlsx workbook")
	_, err = Load(write(t, dir, "old.xls", ""), Options{})
	refused(t, err, "save or export it as .xlsx or CSV")
}
