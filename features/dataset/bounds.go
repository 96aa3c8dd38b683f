package dataset

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"example.com/kinema/internal/sheet"
)

// Headings that people give to a range's bounds, as [sheet.Heading] has them.
var (
	startInSeconds = regexp.MustCompile(`^(start|begin|onset|from)(time)?` + unitSeconds)
	endInSeconds   = regexp.MustCompile(`^(end|stop|finish|to|until)(time)?` + unitSeconds) // An offset may be a shift of the clock.
	likelyStart    = regexp.MustCompile(`^(t|time|frame)?(start|begin|onset|from|in|first|t0)` + anyUnit)
	likelyEnd      = regexp.MustCompile(`^(t|time|frame)?(end|stop|finish|offset|to|until|out|last|t1|duration|length)` + anyUnit)
)

const (
	unitSeconds = `([(\[](s|secs?|seconds)[)\]]|secs?|seconds)$`
	anyUnit     = `(time|timestamp|frame)?(s|ms|secs?|seconds|min|[(\[].*[)\]])?$`
)

// headed returns the place of the first unknown column with such a heading, or −1.
func (t *table) headed(heading *regexp.Regexp) int {
	for _, i := range t.unknown() {
		if heading.MatchString(sheet.Heading(t.Header[i])) {
			return i
		}
	}
	return -1
}

func (t *table) hasStart() bool { return t.has("start") || t.has("start_frame") }
func (t *table) hasEnd() bool   { return t.has("end") || t.has("end_frame") || t.has("duration") }

// findBounds takes the columns that say that they are a start or an end in seconds. It refuses
// those that only look like one, because without them each row would be a whole recording.
func (t *table) findBounds() {
	if at := t.headed(startInSeconds); at >= 0 && !t.hasStart() {
		t.columns["start"] = at
	}
	if at := t.headed(endInSeconds); at >= 0 && !t.hasEnd() {
		t.columns["end"] = at
	}
	switch start, end := t.headed(likelyStart), t.headed(likelyEnd); {
	case t.hasStart() && !t.hasEnd() && end >= 0:
		t.Fail("the header has a start and no end; say what %q is with --columns, as end, end_frame or duration", t.Header[end])
	case !t.hasStart() && t.hasEnd() && start >= 0:
		t.Fail("the header has an end and no start; say what %q is with --columns, as start or start_frame", t.Header[start])
	case !t.hasStart() && start >= 0 && end >= 0:
		t.Fail("%q and %q look like a range; name them with --columns, as start and end (seconds), start_frame and end_frame, or start and duration; if the rows are whole clips, remove them",
			t.Header[start], t.Header[end])
	}
}

// A reach measures how far a range lies towards one end of its clip, if it is given in the right unit.
type reach func(Range) (far float64, ok bool)

var reaches = map[string][]reach{
	"end": {
		func(r Range) (float64, bool) { return r.Start, r.StartFrame == 0 },
		func(r Range) (float64, bool) { return float64(r.StartFrame), r.Start == 0 },
	},
	"start": {
		func(r Range) (float64, bool) { return -cmp.Or(r.End, math.Inf(1)), r.EndFrame == 0 },
		func(r Range) (float64, bool) { return -cmp.Or(float64(r.EndFrame), math.Inf(1)), r.End == 0 },
	},
}

// withoutForgotten makes a fault of each row whose empty bound runs it over the whole of a range
// with another label, and returns the others. Empty holds the lines that lack each bound.
func (t *table) withoutForgotten(rows []Row, empty map[string]map[int]bool) []Row {
	if !t.hasStart() && !t.hasEnd() {
		return rows
	}
	faults, file := map[int]error{}, remembered(realPath)
	for _, bound := range []string{"start", "end"} {
		for _, reach := range reaches[bound] {
			furthest := furthestRows(rows, reach, file)
			for _, row := range rows {
				far, ok := reach(row.Range)
				for _, other := range furthest[file(row.Path)] {
					if beyond, _ := reach(other.Range); ok && empty[bound][row.Line] && other.Label != row.Label && beyond >= far {
						faults[row.Line] = sheet.ErrorAt(t.Location, row.Line, "%s is empty, so %q would run to the %s of %s, over %q at line %d; fill it in",
							bound, row.Label, bound, row.Name, other.Label, other.Line)
					}
				}
			}
		}
	}
	return slices.DeleteFunc(rows, func(row Row) bool {
		if faults[row.Line] != nil && len(t.faults) < maxFaults {
			t.faults = append(t.faults, faults[row.Line])
		}
		return faults[row.Line] != nil
	})
}

// furthestRows returns, for each file, the range that reaches furthest and the furthest with another label.
func furthestRows(rows []Row, reach reach, file func(string) string) map[string][]Row {
	far := func(row Row) float64 { far, _ := reach(row.Range); return far }
	furthest := map[string][]Row{}
	for _, row := range rows {
		if _, ok := reach(row.Range); ok && row.Range != (Range{}) {
			best := append(furthest[file(row.Path)], row) //nolint:gocritic // it is put back below
			slices.SortStableFunc(best, func(a, b Row) int { return cmp.Compare(far(b), far(a)) })
			best = slices.CompactFunc(best, func(a, b Row) bool { return a.Label == b.Label })
			furthest[file(row.Path)] = best[:min(len(best), 2)]
		}
	}
	return furthest
}
