package dataset

import (
	"fmt"

	"golang.org/x/text/unicode/norm"
)

var (
	manifestColumns         = []string{"path", "label"}
	optionalManifestColumns = []string{"group", "split", "start", "end", "start_frame", "end_frame"}
)

func readManifest(location string) (*Set, error) {
	t, err := openTable(location, manifestColumns, optionalManifestColumns)
	if err != nil {
		return nil, err
	}
	return t.manifest()
}

func (t *table) manifest() (*Set, error) {
	set := &Set{Source: t.location}
	groups, splits := allOrNone{column: "group"}, allOrNone{column: "split"}
	for t.next() {
		row := Row{Line: t.line}
		row.Name, row.Path = t.clip()
		row.Label = norm.NFC.String(t.required("label"))
		row.Group = norm.NFC.String(groups.read(t))
		if split := splits.read(t); split != "" {
			if row.Test, set.HasSplit = splitNamed(split); !set.HasSplit {
				t.fail("split %q is neither train nor test", split)
			}
		}
		row.Range = t.clipRange()
		if set.Rows = append(set.Rows, row); len(set.Rows) > maxRows {
			t.fail("a manifest may have at most %d rows", maxRows)
		}
	}
	if err := t.finish(); err != nil {
		return nil, err
	}
	for _, column := range t.unknown {
		set.Notes = append(set.Notes, fmt.Sprintf("%s: the column %q is not used", t.location, column))
	}
	return set, nil
}

// allOrNone reads a column that is filled in every row or in none. A gap is
// often a spreadsheet's merged cell, and guessing at it could leak test data.
type allOrNone struct {
	column            string
	filledAt, emptyAt int // The latest such lines.
}

func (c *allOrNone) read(t *table) string {
	cell := t.text(c.column)
	if cell == "" {
		c.emptyAt = t.line
	} else {
		c.filledAt = t.line
	}
	if c.emptyAt > 0 && c.filledAt > 0 && t.err == nil {
		t.err = t.errorAt(c.emptyAt, "%s is empty, but line %d has one; give it in every row or in none", c.column, c.filledAt)
	}
	return cell
}

// clipRange returns the current row's range.
func (t *table) clipRange() Range {
	var r Range
	r.Start, r.StartFrame, _ = t.bound("start", "start_frame")
	var endColumn string
	r.End, r.EndFrame, endColumn = t.bound("end", "end_frame")
	endsAtZero := endColumn != "" && r.End == 0 && r.EndFrame == 0
	if endsAtZero || r.Past(r.StartFrame, r.Start) {
		t.fail("%s %s is not after the start; leave it empty to read to the clip's end", endColumn, t.text(endColumn))
	}
	return r
}

// bound returns one end of a range, and the column that gave it, if any.
func (t *table) bound(timeColumn, frameColumn string) (seconds float64, frame int, column string) {
	hasTime, hasFrame := t.text(timeColumn) != "", t.text(frameColumn) != ""
	switch {
	case hasTime && hasFrame:
		t.fail("both %s and %s are given; keep one", timeColumn, frameColumn)
	case hasTime:
		return t.seconds(timeColumn), 0, timeColumn
	case hasFrame:
		return 0, t.frame(frameColumn), frameColumn
	}
	return 0, 0, ""
}
