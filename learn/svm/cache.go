package svm

import (
	"context"
	"slices"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

const (
	valueBytes = 4
	// batchRows is how many rows are computed at once: enough to hide the time that reading the data takes.
	batchRows = 64
	// slabValues is how much memory a cache takes at a time, so that a generous budget costs nothing until it is used.
	slabValues = 1 << 16
)

// cache holds rows of a kernel. When it is full, a new row replaces one that has not been used lately.
type cache struct {
	budget   int // bytes
	source   kernel.Source
	capacity int // rows

	// If the source is a subset of another cache's, rows which that one holds are copied from it.
	parent *cache
	places []int // in the parent, by row

	rows  [][]float32 // nil for those not held
	used  []bool      // by row: since the hand last passed
	needs []int       // by row: the last load that needed it
	loads int
	last  int   // the row that was served last
	held  []int // the rows, in the order that the hand visits them
	hand  int

	slabs [][]float32
	taken int       // slabs
	spare []float32 // of the last slab taken
	batch []float32
}

// reset empties the cache for a new source, and keeps its memory.
func (c *cache) reset(source kernel.Source) {
	n := source.Len()
	c.source, c.capacity = source, max(2*batchRows, c.budget/valueBytes/max(n, 1))
	c.rows, c.used, c.needs = make([][]float32, n), make([]bool, n), make([]int, n)
	c.held, c.hand, c.taken, c.spare = c.held[:0], 0, 0, nil
	c.loads++ // so that no row counts as needed by the last
	if whole, held := kernel.Held(source); held {
		c.rows, c.capacity = whole.RowViews(), max(n, 1)
	}
}

// narrow resets the cache to serve the given rows of a parent.
func (c *cache) narrow(parent *cache, places []int) {
	c.reset(kernel.Subset(parent.source, places))
	c.parent, c.places = parent, places
}

// inherits reports whether a row can be copied from the parent.
func (c *cache) inherits(i int) bool { return c.parent != nil && c.parent.rows[c.places[i]] != nil }

// has reports whether a row can be served without the source.
func (c *cache) has(i int) bool { return c.rows[i] != nil || c.inherits(i) }

// load makes the cache able to serve the rows, of which there are no more than half its capacity, until the next load.
func (c *cache) load(ctx context.Context, rows []int) error {
	c.loads++
	var missing []int
	for _, i := range rows {
		c.needs[i], c.used[i] = c.loads, true
		if !c.has(i) {
			missing = append(missing, i)
		}
	}
	n := len(c.rows)
	for some := range slices.Chunk(missing, batchRows) {
		if err := ctx.Err(); err != nil {
			return err
		}
		c.batch = slices.Grow(c.batch[:0], len(some)*n)
		batch := matrix.Dense{Rows: len(some), Cols: n, Data: c.batch[:len(some)*n]}
		c.source.Fill(batch, some, nil)
		for at, i := range some {
			copy(c.admit(i), batch.Row(at))
		}
	}
	return nil
}

// row returns a row that the cache has. Those of the last load stay, and so does the row that was returned last.
func (c *cache) row(i int) []float32 {
	if c.rows[i] == nil {
		c.inherit(i)
	}
	c.used[i], c.last = true, i
	return c.rows[i]
}

func (c *cache) inherit(i int) {
	row, from := c.admit(i), c.parent.rows[c.places[i]]
	row = row[:len(c.places)]
	for j, place := range c.places {
		row[j] = from[place]
	}
}

// admit returns room for a row. The hand goes round, and gives each row that was used a second chance.
func (c *cache) admit(i int) []float32 {
	if len(c.held) < c.capacity {
		c.held, c.rows[i] = append(c.held, i), c.allocate(len(c.rows))
		return c.rows[i]
	}
	for {
		c.hand = (c.hand + 1) % len(c.held)
		old := c.held[c.hand]
		if !c.used[old] && c.needs[old] != c.loads && old != c.last {
			c.held[c.hand], c.rows[i], c.rows[old] = i, c.rows[old], nil
			return c.rows[i]
		}
		c.used[old] = false
	}
}

func (c *cache) allocate(n int) []float32 {
	if len(c.spare) < n {
		if c.taken == len(c.slabs) {
			c.slabs = append(c.slabs, nil)
		}
		if len(c.slabs[c.taken]) < n {
			c.slabs[c.taken] = make([]float32, max(slabValues/n, 1)*n)
		}
		c.spare = c.slabs[c.taken]
		c.taken++
	}
	row := c.spare[:n:n]
	c.spare = c.spare[n:]
	return row
}
