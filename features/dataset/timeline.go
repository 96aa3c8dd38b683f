package dataset

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"example.com/kinema/features/video"
)

const (
	// shortestRemnant, in seconds, is the least that is kept of a range that has been cut. Less shows no action.
	shortestRemnant = 0.2
	// usualRate is the frames a second of a clip that has not been measured.
	usualRate = 25
)

// A span is a range in the unit of its timeline. Its end may be infinite.
type span struct{ from, to float64 }

func (r Range) inSeconds() bool { return r.Start > 0 || r.End > 0 }
func (r Range) inFrames() bool  { return r.StartFrame > 0 || r.EndFrame > 0 }

// span returns a range that has one unit.
func (r Range) span() span {
	return span{max(r.Start, float64(r.StartFrame)), cmp.Or(r.End, float64(r.EndFrame), math.Inf(1))}
}

// frames returns any range of a measured clip in frames.
func (r Range) frames(index *video.Index) span {
	s := span{float64(max(r.StartFrame, index.Before(r.Start))), cmp.Or(float64(r.EndFrame), math.Inf(1))}
	if r.End > 0 {
		s.to = float64(index.Before(r.End))
	}
	return s
}

// A timeline is the rows of one recording.
type timeline struct {
	rows  []Row
	spans []span
	order []int // of the rows, by their starts

	inFrames, mixed bool
	second, frame   float64 // how long these are, in the timeline's unit
	begin, end      float64 // of the pictures; the end is infinite until it is measured
}

func newTimeline(rows []Row, index *video.Index) *timeline {
	t := &timeline{rows: rows, second: 1, frame: 1.0 / usualRate, end: math.Inf(1)}
	t.inFrames = slices.ContainsFunc(rows, func(r Row) bool { return r.Range.inFrames() })
	t.mixed = t.inFrames && slices.ContainsFunc(rows, func(r Row) bool { return r.Range.inSeconds() })
	if index != nil {
		t.begin, t.end = timeOf(index, 0), timeOf(index, math.Inf(1))
		t.frame = cmp.Or((t.end-t.begin)/float64(max(len(index.Times), 1)), t.frame)
	}
	if t.inFrames {
		t.second, t.frame, t.begin, t.end = 1/t.frame, 1, 0, math.Round((t.end-t.begin)/t.frame)
	}
	for i, row := range rows {
		s := row.Range.span()
		if t.mixed && index != nil {
			s = row.Range.frames(index)
		}
		t.spans, t.order = append(t.spans, s), append(t.order, i)
	}
	slices.SortStableFunc(t.order, func(i, j int) int { return cmp.Compare(t.spans[i].from, t.spans[j].from) })
	return t
}

// part returns a row with another range.
func (t *timeline) part(row Row, s span) Row {
	if math.IsInf(s.to, 1) {
		s.to = 0
	}
	if row.Range = (Range{Start: s.from, End: s.to}); t.inFrames {
		row.Range = Range{StartFrame: int(s.from), EndFrame: int(s.to)}
	}
	return row
}

// disputed returns, in order, the time that has several labels.
func (t *timeline) disputed() (spans []span) {
	var latest float64 // the end of the label that reaches furthest so far
	var label string
	for _, i := range t.order {
		s := t.spans[i]
		if shared := (span{s.from, min(s.to, latest)}); t.rows[i].Label != label && shared.to > shared.from {
			if n := len(spans); n > 0 && shared.from <= spans[n-1].to {
				spans[n-1].to = max(spans[n-1].to, shared.to)
			} else {
				spans = append(spans, shared)
			}
		}
		if s.to > latest {
			latest, label = s.to, t.rows[i].Label
		}
	}
	return spans
}

// without returns what is left of row i outside some spans, which are in order.
func (t *timeline) without(i int, holes []span) (left []Row) {
	rest := t.spans[i]
	holes = holes[sort.Search(len(holes), func(h int) bool { return holes[h].to > rest.from }):]
	if len(holes) == 0 || holes[0].from >= rest.to {
		return t.rows[i : i+1]
	}
	keep := func(s span) {
		if min(s.to, t.end)-max(s.from, t.begin) >= shortestRemnant*t.second-timeSlack {
			left = append(left, t.part(t.rows[i], s))
		}
	}
	for ; len(holes) > 0 && holes[0].from < rest.to; holes = holes[1:] {
		keep(span{rest.from, holes[0].from})
		rest.from = holes[0].to
	}
	keep(rest)
	return left
}

// bouts numbers the rows, so that those which share frames, directly or through others, have one number.
func (t *timeline) bouts() []int {
	numbers, number, latest := make([]int, len(t.rows)), 0, 0.0
	for _, i := range t.order {
		if t.spans[i].from >= latest {
			number++
		}
		numbers[i], latest = number, max(latest, t.spans[i].to)
	}
	return numbers
}
