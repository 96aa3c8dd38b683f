package dataset

import (
	"math"
	"slices"

	"example.com/kinema/internal/sheet"
)

const (
	// A piece of background lasts from so many seconds to so many. A shorter gap is often just a late key press.
	shortestPiece, longestPiece = 1, 10
	// fewestFrames lets a trajectory fit in a piece, however low the frame rate.
	fewestFrames = 16
	// fewestPieces shows several moments of a recording, even if each of its classes occurs once.
	fewestPieces = 3
)

// adoptBackground makes the user's own "Background" the same class as ours.
func (s *Set) adoptBackground() {
	fold := remembered(sheet.Folded)
	for i, row := range s.Rows {
		if fold(row.Label) == Background {
			s.Rows[i].Label = Background
		}
	}
}

// background cuts a measured recording's unlabelled time into pieces as long as its typical row, so that length
// says nothing of the class. It keeps, evenly spread, as many as its commonest class has rows. It depends on
// no other recording, so that a data set can grow without changing it.
func (t *timeline) background() []Row {
	lengths, most := make([]float64, len(t.spans)), float64(fewestPieces)
	for i, s := range t.spans {
		lengths[i] = min(s.to, t.end) - s.from
	}
	slices.Sort(lengths)
	for _, rows := range classSizes(t.rows) {
		most = max(most, rows)
	}
	shortest := max(shortestPiece*t.second, fewestFrames*t.frame)
	length := max(shortest, min(lengths[len(lengths)/2], longestPiece*t.second))

	gaps, total := t.gaps(shortest), 0
	count := func(g gap) int { return max(1, int((g.to-g.from)/length+timeSlack)) }
	for _, g := range gaps {
		total += count(g)
	}
	var pieces []Row
	kept, before := min(total, int(most)), 0 // before counts the pieces of the gaps that have been passed
	for k := range kept {
		chosen := (2*k + 1) * total / (2 * kept)
		for chosen >= before+count(gaps[0]) {
			before, gaps = before+count(gaps[0]), gaps[1:]
		}
		g := gaps[0]
		border := func(i int) float64 {
			at := g.from + (g.to-g.from)*float64(i)/float64(count(g))
			if t.inFrames {
				return math.Round(at)
			} else if i > 0 && i < count(g) {
				return math.Round(at*100) / 100
			}
			return rounded(at)
		}
		pieces = append(pieces, t.part(g.row, span{border(chosen - before), border(chosen - before + 1)}))
	}
	return pieces
}

// A gap is unlabelled time. It belongs to the group and split of the rows beside it.
type gap struct {
	span
	row Row
}

// gaps returns those of at least some length. One that lies between two groups belongs to neither, and is left out.
func (t *timeline) gaps(shortest float64) (gaps []gap) {
	latest, last := t.begin, t.rows[t.order[0]]
	add := func(until float64) {
		if until = min(until, t.end); until-latest >= shortest-timeSlack {
			last.Label, last.Line = Background, 0
			gaps = append(gaps, gap{span{latest, until}, last})
		}
	}
	for _, i := range t.order {
		if t.rows[i].Group == last.Group {
			add(t.spans[i].from)
		}
		if t.spans[i].to > latest {
			latest, last = t.spans[i].to, t.rows[i]
		}
	}
	add(t.end)
	return gaps
}
