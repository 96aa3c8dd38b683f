package dataset

import (
	"fmt"
	"slices"
)

// ByStretch is the grouping that [Stretches] makes.
const ByStretch = "stretch of the one recording"

// stretchCount leaves five folds of one stretch or more once a quarter is held out.
const stretchCount = 8

// Stretches returns the rows of a single recording in groups of consecutive ones, or nil for any other
// rows. A stretch ends only where the label changes, so that no bout is in two, even if it has several rows.
func Stretches(rows []Row) []Row {
	if len(rows) == 0 || slices.ContainsFunc(rows, func(r Row) bool { return r.Path != rows[0].Path || r.Group != rows[0].Group }) {
		return nil
	}
	t := newTimeline(slices.Clone(rows), nil)
	if t.mixed {
		return nil
	}
	bouts, stretch := t.bouts(), 0
	for n, i := range t.order {
		if before := t.order[max(n-1, 0)]; bouts[i] != bouts[before] && rows[i].Label != rows[before].Label {
			stretch = n * stretchCount / len(rows)
		}
		t.rows[i].Group = fmt.Sprintf("%s, stretch %d", rows[i].Name, stretch+1)
	}
	return t.rows
}
