package svm

import (
	"context"
	"slices"
	"sync"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

const (
	// narrowRow is the most terms for which computing a kernel value again costs no more than keeping it in memory.
	narrowRow = 128
	// A tile of kernel values is used while it is in a level-2 cache.
	tileRows, tileCols = 240, 512
)

// A change is what a gradient is owed once β has fallen in some rows, which are in order: their kernel rows times the falls.
type change struct {
	gradient []float64
	rows     []int
	falls    []float64
}

// pay settles, in a range of columns, what is owed for the rows up to the last of those given. values
// returns a row's part in that range. It works in the memory of views, which it returns for the next call.
func (c *change) pay(rows []int, values func(row int) []float32, from, to int, views [][]float32) [][]float32 {
	views = views[:0]
	for _, i := range c.rows {
		if i > rows[len(rows)-1] {
			break
		}
		views = append(views, values(i))
	}
	simd.AddRows(c.gradient[from:to], views, c.falls)
	c.rows, c.falls = c.rows[len(views):], c.falls[len(views):]
	return views
}

// apply pays the changes, reading each kernel row once for all of them. The sums do not depend on the route.
func (c *cache) apply(ctx context.Context, changes ...change) error {
	n := len(c.rows)
	var rows []int
	for _, owed := range changes {
		rows = append(rows, owed.rows...)
	}
	if len(changes) > 1 {
		slices.Sort(rows)
		rows = slices.Compact(rows)
	}
	if width := kernel.Width(c.source); width > 0 && width <= narrowRow && c.capacity < n && n > wholeRows {
		return stream(ctx, c.source, rows, changes)
	}
	var views [][]float32
	for some := range slices.Chunk(rows, batchRows) {
		if err := c.load(ctx, some); err != nil {
			return err
		}
		for k := range changes {
			views = changes[k].pay(some, c.row, 0, n, views)
		}
	}
	return nil
}

var tiles = sync.Pool{New: func() any { return new(make([]float32, tileRows*tileCols)) }}

// stream pays the changes from kernel values that it computes a tile at a time and does not keep.
func stream(ctx context.Context, source kernel.Source, rows []int, changes []change) error {
	columns, places := upTo(source.Len()), make([]int, source.Len())
	for at, i := range rows {
		places[i] = at % tileRows
	}
	return parallel.For(ctx, (len(columns)+tileCols-1)/tileCols, func(strip int) error {
		from, to := strip*tileCols, min((strip+1)*tileCols, len(columns))
		room, owed := tiles.Get().(*[]float32), slices.Clone(changes)
		defer tiles.Put(room)
		var views [][]float32
		for some := range slices.Chunk(rows, tileRows) {
			tile := matrix.Dense{Rows: len(some), Cols: to - from, Data: (*room)[:len(some)*(to-from)]}
			source.Fill(tile, some, columns[from:to])
			for k := range owed {
				views = owed[k].pay(some, func(i int) []float32 { return tile.Row(places[i]) }, from, to, views)
			}
		}
		return nil
	})
}
