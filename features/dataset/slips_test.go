package dataset

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"
)

const (
	timed    = "path,label,start,end\n"
	subjects = "path,label,Subject\na.mp4,x,Ann\nb.mp4,y,Bo"
)

var slipReadings = map[string]reading{
	"seconds are stated":  {"path,label,Start (s),End (s)\na.mp4,x,1,2", Options{}, "a.mp4 x 1 s to 2 s"},
	"frames come first":   {"path,label,start_frame,end_frame,Start (s),End (s)\na.mp4,x,25,50,1,2", Options{}, "a.mp4 x frame 25 to frame 50"},
	"onset and offset":    {"path,label,Onset,Offset\na.mp4,x,1,2", Options{}, `!line 1: "Onset" and "Offset" look like a range; name them with --columns`},
	"from and to":         {"path,label,From,To\na.mp4,x,1,2", Options{}, `!"From" and "To" look like`},
	"milliseconds":        {"path,label,Start (ms),End (ms)\na.mp4,x,1,2", Options{}, "!look like a range"},
	"an end alone":        {"path,label,Begin,end\na.mp4,x,1,2", Options{}, `!say what "Begin" is`},
	"a length is no end":  {"path,label,duration\na.mp4,x,2", Options{}, "a.mp4 x"},
	"the hint has times":  {"Video,Behaviour\na.mp4,x", Options{}, "!start=From,end=To"},
	"both are forgotten":  {timed + "a.mp4,x,0,2\na.mp4,y,,", Options{}, "!line 3: end is empty"},
	"a forgotten end":     {timed + "a.mp4,y,4,\na.mp4,x,6,8\na.mp4,y,9,10", Options{}, `!line 2: end is empty, so "y" would run to the end of a.mp4, over "x" at line 3`},
	"a forgotten start":   {"path,label,start_frame,end_frame\na.mp4,x,0,20\na.mp4,y,,60", Options{}, "!line 3: start is empty"},
	"open at either end":  {timed + "a.mp4,x,,2\na.mp4,y,2,4\na.mp4,x,4,\nb.mp4,y,,", Options{}, "a.mp4 x start to 2 s; a.mp4 y 2 s to 4 s; a.mp4 x 4 s to end; b.mp4 y"},
	"a start of 0":        {timed + "a.mp4,x,0,9\na.mp4,y,4,9", Options{}, "a.mp4 x start to 4 s"},
	"ranged background":   {timed + "a.mp4,Background,1,2\nb.mp4,BACKGROUND", Options{}, "a.mp4 background 1 s to 2 s; b.mp4 background"},
	"whole background":    {"path,label\na.mp4,Background", Options{}, "a.mp4 Background"},
	"a subject":           {subjects, Options{Subject: "bo"}, "b.mp4 y"},
	"an absent subject":   {subjects, Options{Subject: "Cy"}, "!the subjects are Ann, Bo"},
	"a subject's frames":  {"frame,x,Who\n0,1,A\n0,0,B\n1,0,A\n1,1,B", Options{Subject: "B", Columns: "subject=Who"}, "a.mp4 x frame 1 to frame 2"},
	"no subject column":   {"path,label\na.mp4,x", Options{Subject: "Ann"}, `!--subject needs a "subject" column`},
	"shared options":      {"path,label\na.mp4,x", Options{Subject: "Ann", Sheet: "day1"}.Shared(), "a.mp4 x"},
	"a list's subject":    {"a.mp4 x", Options{Subject: "Ann"}, "!--subject needs a BORIS export"},
	"a sheet of a CSV":    {subjects, Options{Sheet: "day1"}, "!--sheet needs an .xlsx"},
	"change points":       {"frame,label\n0,x\n137,y\n260,y", Options{}, "!line 3: frame 137 follows frame 0, so the rows seem to mark only where the label changes"},
	"round change points": {"frame,label\n0,x\n50,y\n150,x", Options{}, "!line 4: frame 150 follows frame 50"},
	"always 1":            {"frame,valid,x,z\n0,1,1,0\n1,1,0,1", Options{}, `!the column "valid" is 1 in every row`},
	"one class all along": {"frame,x,z\n0,1,0\n1,1,0", Options{}, "a.mp4 x start to frame 2"},
	"no extension":        {"path,label\na,x\nday\\c,y\nday,z", Options{}, "a.mp4 x; day/c.mp4 y; day z"},
	"our own apostrophes": {"path,label\n'-x.mp4,'=1\na.mp4,'tis", Options{}, "-x.mp4 =1; a.mp4 'tis"},
}

func TestSlips(t *testing.T) { checkReadings(t, slipReadings) }

func TestNamesThatCouldBeTwoFiles(t *testing.T) {
	dir := tree(t, "'-x.mp4", "a.mp4", "a.mov")
	equal(t, described(dir, load(t, write(t, dir, "data.csv", "path,label\n'-x.mp4,x")).Rows), []string{"'-x.mp4 x"})
	_, err := Load(write(t, dir, "data.csv", "path,label\na,x"), Options{})
	refused(t, err, "line 2: a could be")
}

func TestAFolderCalledBackgroundKeepsItsName(t *testing.T) {
	equal(t, Classes(load(t, tree(t, "Background/a.mp4")).Rows), []string{"Background"})
}

func TestMergedPathsAndUnsavedFormulas(t *testing.T) {
	const name = "Sheet1"
	dir, book := t.TempDir(), excelize.NewFile()
	path := filepath.Join(dir, "labels.xlsx")
	must(t, errors.Join(
		book.SetSheetRow(name, "A1", &[]any{"path", "label", "start", "end", "notes"}),
		book.SetSheetRow(name, "A2", &[]any{"a.mp4", "x", 1, 2}), book.SetSheetRow(name, "B3", &[]any{"y", 3}),
		book.MergeCell(name, "A2", "A3"), book.SetCellFormula(name, "E2", "D2-C2"), book.SaveAs(path)))
	equal(t, described(dir, load(t, path).Rows), []string{"a.mp4 x 1 s to 2 s", "a.mp4 y 3 s to end"})
	must(t, errors.Join(book.SetCellFormula(name, "D3", "C3+1"), book.SaveAs(path)))
	_, err := Load(path, Options{})
	refused(t, err, "line 3: end is a formula with no saved value")
}
