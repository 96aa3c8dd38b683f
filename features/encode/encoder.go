package encode

import (
	"cmp"

	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

// channel is a codebook made ready for encoding. All of a vocabulary's encoders share it.
type channel struct {
	projection
	book    Codebook
	grid    Grid    // rows are summed in its cells
	regions [][]int // the cells of each region
	size    int     // of the channel's part of the vector
	start   func() tally
}

// A tally holds one channel's sums, cell by cell.
type tally interface {
	add(points matrix.Dense, cells []int)
	// write sets the channel's part of the vector, which holds zeros.
	write(dst []float32, weight float64)
	appendSums(Sums) Sums
	// merge takes the channel's part from the front of some sums.
	merge(Sums) (rest Sums)
}

func newChannel(c Channel, kind Kind, book Codebook) *channel {
	p := c.plan(kind)
	ready := &channel{projection: newProjection(c, p, book), book: book, grid: finest(p.Pyramid), regions: regions(p.Pyramid)}
	ready.size = len(ready.regions) * book.regionSize(kind)
	if kind == Words {
		finder := cluster.NewFinder(book.Centres)
		ready.start = func() tally { return newWordTally(ready, finder) }
	} else {
		scorer := cluster.NewScorer(book.mixture())
		ready.start = func() tally { return newFisherTally(ready, scorer.Clone()) }
	}
	return ready
}

// An Encoder sums up the rows of one clip or image without keeping them. Its vector depends on
// the order of the rows, but not on how they were batched. It is for one goroutine at a time.
type Encoder struct {
	vocabulary *Vocabulary
	readers    []reader
	tallies    []tally
	cells      [batchRows]int
}

// NewEncoder returns an encoder that has seen no rows.
func (v *Vocabulary) NewEncoder() *Encoder {
	v.prepare.Do(func() {
		for i, c := range v.Layout.Channels {
			v.channels = append(v.channels, newChannel(c, v.Kind, v.Codebooks[i]))
		}
	})
	e := &Encoder{vocabulary: v}
	for _, c := range v.channels {
		e.readers, e.tallies = append(e.readers, reader{projection: c.projection}), append(e.tallies, c.start())
	}
	return e
}

// Add takes rows of the layout's width. A channel passes over a row in which it meets NaN or infinity.
func (e *Encoder) Add(rows matrix.Dense) {
	layout := e.vocabulary.Layout
	mustBeWide(rows, layout.Width)
	for i, c := range e.vocabulary.channels {
		e.readers[i].each(rows, func(points matrix.Dense, from [][]float32) {
			for j, row := range from {
				e.cells[j] = c.grid.cell(row[layout.X], row[layout.Y])
			}
			e.tallies[i].add(points, e.cells[:len(from)])
		})
	}
}

// Vector returns the encoding of the rows so far: channel by channel, and region by region
// within a channel. A channel or region that has had no rows is zero.
func (e *Encoder) Vector() []float32 {
	vector := make([]float32, e.vocabulary.Size())
	rest := vector
	for i, c := range e.vocabulary.channels {
		e.tallies[i].write(rest[:c.size], cmp.Or(c.Weight, 1))
		rest = rest[c.size:]
	}
	if e.vocabulary.Kind == Fisher {
		setLength(vector, 1)
	}
	return vector
}
