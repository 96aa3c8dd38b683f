package pska

import (
	"context"
	"fmt"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/matrix"
)

// batchRows is how many rows are compared at once: enough to repay reading the rows that they are compared with.
const batchRows = 240

// inBatches calls f on every core with the ranges that make up n rows.
func inBatches(ctx context.Context, n int, f func(from, to int)) error {
	return parallel.For(ctx, (n+batchRows-1)/batchRows, func(b int) error {
		f(b*batchRows, min(n, (b+1)*batchRows))
		return nil
	})
}

// A batchFunc fills a row of dst, which starts at zero, for each of the rows.
type batchFunc func(dst matrix.Dense, rows [][]float32)

// An adaptation is a classifier's way to use its reliabilities.
type adaptation interface {
	// check reports what is wrong with the fields that only it uses.
	check() error
	// decider does the work of [Classifier.Decide], and judge that of [Classifier.Reliabilities].
	decider() batchFunc
	judge() batchFunc
}

// adaptations returns those whose fields are set. A sound classifier has at most one.
func (c *Classifier) adaptations() (all []adaptation) {
	if c.Unreliable.Rows > 0 {
		all = append(all, learned{c})
	}
	if c.References != 0 || c.Z.Rows > 0 || c.Limits.Rows > 0 {
		all = append(all, estimated{c})
	}
	if len(c.Selected) > 0 {
		all = append(all, selected{c})
	}
	if c.Gate != nil {
		all = append(all, gated{c})
	}
	return all
}

// Decide returns the score of Eq. 1 for each query and class. A query's scores do not depend on the other queries.
func (c *Classifier) Decide(ctx context.Context, queries [][]float32) (matrix.Dense, error) {
	a := append(c.adaptations(), learned{c})[0] // a plain SVM has learned that z is 1
	return c.each(ctx, queries, c.Machines.Classes, a.decider())
}

// Reliabilities returns the z of each entry of the rows, or an empty matrix if the classifier trusts everything.
//
// A row that equals one of Rows gets what training gave it: the least over the machines, if each has its own. Any other
// gets what [Classifier.Decide] would use, which for margin and suppression is 1. Under a [Gate], an entry
// gets its band's η, as a share of the row's largest.
func (c *Classifier) Reliabilities(ctx context.Context, rows [][]float32) (matrix.Dense, error) {
	all := c.adaptations()
	if len(all) == 0 {
		return matrix.Dense{}, nil
	}
	return c.each(ctx, rows, c.Width(), all[0].judge())
}

// each checks the queries, and returns the given number of results of f for each.
func (c *Classifier) each(ctx context.Context, queries [][]float32, results int, f batchFunc) (matrix.Dense, error) {
	for i, q := range queries {
		if len(q) != c.Width() {
			return matrix.Dense{}, fmt.Errorf("query %d has %d values, but the classifier takes %d", i+1, len(q), c.Width())
		}
		if !matrix.Finite(q) {
			return matrix.Dense{}, fmt.Errorf("query %d holds NaN or infinity", i+1)
		}
	}
	all := matrix.New(len(queries), results)
	return all, inBatches(ctx, len(queries), func(from, to int) { f(all.Slice(from, to), queries[from:to]) })
}

// find returns which of Rows equals row, or −1.
func (c *Classifier) find(row []float32) int {
	for i := range c.Rows.Rows {
		if slices.Equal(row, c.Rows.Row(i)) {
			return i
		}
	}
	return -1
}
