package dataset

import (
	"fmt"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/internal/sheet"
)

var (
	manifestColumns         = []string{"path", "label"}
	optionalManifestColumns = []string{"group", "split", "start", "end", "start_frame", "end_frame"}
)

func readManifest(location string) (*Set, error) {
	return readTable(location, manifestColumns, optionalManifestColumns, (*table).manifest)
}

func (t *table) manifest() (*Set, error) {
	set := &Set{Source: t.Location}
	groups, splits := sheet.AllOrNone{Column: "group"}, sheet.AllOrNone{Column: "split"}
	for t.next() {
		row := Row{Line: t.Line}
		row.Name, row.Path = t.clip()
		row.Label = norm.NFC.String(t.required("label"))
		row.Group = norm.NFC.String(groups.Read(t.Reader, t.place("group")))
		row.Test, set.HasSplit = splits.Split(t.Reader, t.place("split"))
		row.Range = t.clipRange()
		if set.Rows = append(set.Rows, row); len(set.Rows) > maxRows {
			t.Fail("a manifest may have at most %d rows", maxRows)
		}
	}
	if err := t.Finish(); err != nil {
		return nil, err
	}
	for _, column := range t.unknown {
		set.Notes = append(set.Notes, fmt.Sprintf("%s: the column %q is not used", t.Location, column))
	}
	return set, nil
}

// clipRange returns the current row's range.
func (t *table) clipRange() Range {
	var r Range
	r.Start, r.StartFrame, _ = t.bound("start", "start_frame")
	var endColumn string
	r.End, r.EndFrame, endColumn = t.bound("end", "end_frame")
	endsAtZero := endColumn != "" && r.End == 0 && r.EndFrame == 0
	if endsAtZero || r.Past(r.StartFrame, r.Start) {
		t.Fail("%s %s is not after the start; leave it empty to read to the clip's end", endColumn, t.text(endColumn))
	}
	return r
}

// bound returns one end of a range, and the column that gave it, if any.
func (t *table) bound(timeColumn, frameColumn string) (seconds float64, frame int, column string) {
	hasTime, hasFrame := t.text(timeColumn) != "", t.text(frameColumn) != ""
	switch {
	case hasTime && hasFrame:
		t.Fail("both %s and %s are given; keep one", timeColumn, frameColumn)
	case hasTime:
		return t.seconds(timeColumn), 0, timeColumn
	case hasFrame:
		return 0, t.frame(frameColumn), frameColumn
	}
	return 0, 0, ""
}
