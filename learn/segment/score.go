package segment

import (
	"cmp"
	"slices"
)

// Overlap is the intersection over union from which a found segment matches a true one.
const Overlap = 0.5

// Span is a labelled time.
type Span struct {
	Start, End float64
	Label      string
}

func (s Span) length() float64 { return s.End - s.Start }

func shared(a, b Span) float64 { return max(0, min(a.End, b.End)-max(a.Start, b.Start)) }

// Tally counts how well one label, or all of them, was found.
type Tally struct {
	// Seconds is the time that has the label in truth, and Right is how much of it was given that label.
	Seconds, Right float64
	// True and Found count segments, and Matched the pairs of one of each.
	True, Found, Matched int
}

// Accuracy returns the share of the time that has the right label. At a constant frame rate it is the share of frames.
func (t Tally) Accuracy() float64 { return t.Right / cmp.Or(t.Seconds, 1) }

// F1 returns the harmonic mean of the segments' precision and recall, or 0 if there are none.
func (t Tally) F1() float64 { return 2 * float64(t.Matched) / float64(max(t.True+t.Found, 1)) }

// Plus returns the sum of two tallies.
func (t Tally) Plus(u Tally) Tally {
	return Tally{t.Seconds + u.Seconds, t.Right + u.Right, t.True + u.True, t.Found + u.Found, t.Matched + u.Matched}
}

// Compare returns each label's tally for one recording. Found spans are in order, and do not overlap. True spans
// of different labels do not overlap, and those of one label that touch or overlap are one segment.
//
// Time that the truth leaves out is not scored. A found span is cut down to each stretch of scored time that it
// reaches. A piece that matches nothing counts against it only if the span lies at least half in scored time.
func Compare(truth, found []Span) map[string]Tally {
	truth = merged(truth, func(s Span) string { return s.Label })
	scored, tallies := merged(truth, func(Span) string { return "" }), map[string]Tally{}
	add := func(label string, t Tally) { tallies[label] = tallies[label].Plus(t) }
	for _, s := range truth {
		add(s.Label, Tally{Seconds: s.length(), True: 1})
	}
	taken := map[Span]bool{}
	for _, f := range found {
		inside, wrong := 0.0, 0
		for _, stretch := range reached(scored, f) {
			piece, matched := Span{max(f.Start, stretch.Start), min(f.End, stretch.End), f.Label}, false
			for _, s := range reached(truth, piece) {
				if s.Label != f.Label {
					continue
				}
				both := shared(s, piece)
				add(s.Label, Tally{Right: both})
				if !matched && !taken[s] && both >= Overlap*(s.length()+piece.length()-both)-slack {
					matched, taken[s] = true, true
					add(s.Label, Tally{Found: 1, Matched: 1})
				}
			}
			if inside += piece.length(); !matched {
				wrong++
			}
		}
		if inside >= f.length()/2 {
			add(f.Label, Tally{Found: wrong})
		}
	}
	return tallies
}

// merged sorts spans, and joins neighbours of one kind that touch or overlap.
func merged(spans []Span, kind func(Span) string) (joined []Span) {
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) }) {
		if last := len(joined) - 1; last >= 0 && kind(joined[last]) == kind(s) && s.Start <= joined[last].End+slack {
			joined[last].End = max(joined[last].End, s.End)
		} else if s.length() > 0 {
			joined = append(joined, s)
		}
	}
	return joined
}

// reached returns those of some spans, in order and apart, that share time with another.
func reached(spans []Span, by Span) []Span {
	first, _ := slices.BinarySearchFunc(spans, by.Start+slack, func(s Span, t float64) int { return cmp.Compare(s.End, t) })
	end, _ := slices.BinarySearchFunc(spans, by.End-slack, func(s Span, t float64) int { return cmp.Compare(s.Start, t) })
	return spans[first:max(first, end)]
}
