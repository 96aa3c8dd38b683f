package dataset

import (
	"math"

	"golang.org/x/text/unicode/norm"
)

// manifest reads a table with a row for each clip or range.
func (r *reader) manifest(t *table) {
	if t.has("frame") && !t.hasStart() && !t.hasEnd() {
		r.frameLabels(t)
		return
	}
	delete(t.columns, "frame")
	t.findBounds()
	r.noteUnused(t, t.unknown()...)
	from, empty := len(r.set.Rows), map[string]map[int]bool{"start": {}, "end": {}}
	for r.nextWanted(t) {
		name, path := t.clip()
		label := norm.NFC.String(t.required("label"))
		row := t.row()
		row.Name, row.Path, row.Label, row.Range = name, path, label, t.clipRange()
		empty["start"][t.Line] = t.text("start")+t.text("start_frame") == ""
		empty["end"][t.Line] = row.Range.End == 0 && row.Range.EndFrame == 0
		if t.sound() && !r.add(row) {
			return
		}
	}
	r.set.Rows = append(r.set.Rows[:from], t.withoutForgotten(r.set.Rows[from:], empty)...)
}

func (r *reader) noteUnused(t *table, columns ...int) {
	for _, i := range columns {
		r.set.note("%s: the column %q is not used", t.Location, t.Header[i])
	}
}

// rounded returns seconds without the dust that sums of decimals leave.
func rounded(seconds float64) float64 { return math.Round(seconds*1e6) / 1e6 }

// clipRange returns the current row's range.
func (t *table) clipRange() Range {
	var r Range
	r.Start, r.StartFrame, _ = t.bound("start", "start_frame")
	var endColumn string
	r.End, r.EndFrame, endColumn = t.bound("end", "end_frame")
	if t.text("duration") != "" {
		if endColumn != "" || r.StartFrame > 0 {
			t.Fail("a duration goes with a start in seconds, and no end")
		}
		r.End, endColumn = rounded(r.Start+t.seconds("duration")), "duration"
	}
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
