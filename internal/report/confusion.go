package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// tableClasses is the most classes whose counts fit across a printed page. More are drawn as a map.
	tableClasses = 24
	// mapSide is the most cells along a map's side. Beyond it, neighbouring classes share a cell.
	mapSide = 100
	// shades is the number of strengths of colour, which the style sheet names s1 and so on.
	shades = 5
)

// shade returns the strength of colour of a share. Only 0 has none, and the root keeps small shares apart.
func shade(share float64) int { return int(math.Ceil(shades * math.Sqrt(min(share, 1)))) }

// A confusion is a confusion matrix as a table or a map, with its largest entries off the diagonal.
type confusion struct {
	Unit string
	// Columns and Rows are the table.
	Columns []string
	Rows    []confusionRow
	// Map has Side cells a side, of Merged classes each.
	Map          heat
	Side, Merged int
	Pairs        []pair
}

type confusionRow struct {
	Label string
	Cells []cell
}

type cell struct {
	Count, Shade int
	Wrong        bool
}

// A pair is how often one class was taken for another, out of all its rows.
type pair struct {
	Truth, Said string
	Count, Of   int
}

// confusions returns the matrix of the rows and, if they were labelled frame by frame, that of the frames.
func (s *Scored) confusions(unit string) []confusion {
	all := []confusion{confusionOf(unit, s.Labels, s.Confusion, "not scored")}
	if !slices.ContainsFunc(s.Answers, func(a Answer) bool { return a.Votes != nil }) {
		return all
	}
	frames := make([][]int, len(s.Labels))
	for y := range frames {
		frames[y] = make([]int, len(s.Labels)+1)
	}
	for _, a := range s.Answers {
		for y, votes := range a.Votes {
			frames[a.Truth][y] += votes
		}
		frames[a.Truth][len(s.Labels)] += a.Unseen
	}
	return append(all, confusionOf("frames", s.Labels, frames, "no figure"))
}

// confusionOf takes counts whose last column, named last, is for what got no answer.
func confusionOf(unit string, labels []string, counts [][]int, last string) confusion {
	c, totals := confusion{Unit: unit, Columns: labels}, make([]int, len(counts))
	for y, row := range counts {
		for _, n := range row {
			totals[y] += n
		}
		if row[len(labels)] > 0 && len(c.Columns) == len(labels) {
			c.Columns = append(slices.Clip(labels), "("+last+")")
		}
		for said, n := range row[:len(labels)] {
			if n > 0 && said != y {
				c.Pairs = append(c.Pairs, pair{labels[y], labels[said], n, totals[y]})
			}
		}
	}
	slices.SortStableFunc(c.Pairs, func(a, b pair) int { return cmp.Or(b.Count-a.Count, a.Of-b.Of) })
	if len(labels) > tableClasses {
		c.Pairs = first(c.Pairs, 12)
		c.drawMap(counts, totals)
		return c
	}
	c.Pairs = first(c.Pairs, 3)
	for y, row := range counts {
		line := confusionRow{Label: labels[y]}
		for said, n := range row[:len(c.Columns)] {
			line.Cells = append(line.Cells, cell{n, shade(float64(n) / float64(max(totals[y], 1))), said != y})
		}
		c.Rows = append(c.Rows, line)
	}
	return c
}

func (c *confusion) drawMap(counts [][]int, totals []int) {
	c.Merged = (len(counts) + mapSide - 1) / mapSide
	c.Side = (len(counts) + c.Merged - 1) / c.Merged
	var wrong, right cells
	for y := range c.Side {
		// Within a cell on the diagonal, only the classes' own answers count as right.
		mistaken, correct, total := make([]int, c.Side), 0, 0
		for class := y * c.Merged; class < min((y+1)*c.Merged, len(counts)); class++ {
			for said, n := range counts[class][:len(counts)] {
				mistaken[said/c.Merged] += n
			}
			correct, total = correct+counts[class][class], total+totals[class]
		}
		mistaken[y] -= correct
		for x, n := range mistaken {
			if x == y && correct >= n {
				right.add(x, y, float64(correct)/float64(max(total, 1)))
			} else {
				wrong.add(x, y, float64(n)/float64(max(total, 1)))
			}
		}
	}
	c.Map = append(right.heat("right"), wrong.heat("wrong")...)
}

// A heat is a grid of shaded cells of side 1, as one SVG path for each shade.
type heat []struct{ Class, Path string }

// cells gathers a heat.
type cells [shades + 1]strings.Builder

func (c *cells) add(x, y int, share float64) {
	if s := shade(share); s > 0 {
		fmt.Fprintf(&c[s], "M%d %dh1v1h-1z", x, y)
	}
}

// heat returns the cells in the colour of a class of the style sheet.
func (c *cells) heat(colour string) (h heat) {
	for s := range c {
		if c[s].Len() > 0 {
			h = append(h, struct{ Class, Path string }{fmt.Sprintf("%s s%d", colour, s), c[s].String()})
		}
	}
	return h
}
