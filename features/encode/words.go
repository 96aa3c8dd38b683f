package encode

import (
	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

// wordTally counts the points nearest to each word.
type wordTally struct {
	*channel
	finder  *cluster.Finder
	counts  []int // by cell, then by word
	total   int
	nearest [batchRows]int
}

func newWordTally(c *channel, finder *cluster.Finder) *wordTally {
	return &wordTally{channel: c, finder: finder, counts: make([]int, c.grid.cells()*c.book.Centres.Rows)}
}

func (t *wordTally) add(points matrix.Dense, cells []int) {
	t.finder.Nearest(t.nearest[:], points)
	for i, cell := range cells {
		if word := t.nearest[i]; word >= 0 {
			t.counts[cell*t.book.Centres.Rows+word]++
			t.total++
		}
	}
}

// write gives each grid of the pyramid an equal share of the weight.
func (t *wordTally) write(dst []float32, weight float64) {
	words, each := t.book.Centres.Rows, weight/float64(max(t.total, 1)*len(t.plan.Pyramid))
	for r, cells := range t.regions {
		for word := range words {
			count := 0
			for _, cell := range cells {
				count += t.counts[cell*words+word]
			}
			dst[r*words+word] = float32(each * float64(count))
		}
	}
}
