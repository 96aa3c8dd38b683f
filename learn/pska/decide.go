package pska

import (
	"context"
	"fmt"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// batchRows is how many rows are compared at once: enough to repay reading the rows that they are compared with.
const batchRows = 64

// inBatches calls f on every core with the ranges that make up n rows.
func inBatches(ctx context.Context, n int, f func(from, to int)) error {
	return parallel.For(ctx, (n+batchRows-1)/batchRows, func(b int) error {
		f(b*batchRows, min(n, (b+1)*batchRows))
		return nil
	})
}

// Decide returns the score of Eq. 1 for each query and class. A query's scores do not depend on the other queries.
func (c *Classifier) Decide(ctx context.Context, queries [][]float32) (matrix.Dense, error) {
	for i, q := range queries {
		if len(q) != c.Width() {
			return matrix.Dense{}, fmt.Errorf("query %d has %d values, but the classifier takes %d", i+1, len(q), c.Width())
		}
		if !matrix.Finite(q) {
			return matrix.Dense{}, fmt.Errorf("query %d holds NaN or infinity", i+1)
		}
	}
	rows := c.Rows.RowViews()
	corrections := c.corrections(rows)
	var judge *estimator
	var zRows [][]float32
	if c.References > 0 {
		judge, zRows = newEstimator(c.Distance, c.Limits, rows[:c.References]), c.Z.RowViews()
	}
	decisions := matrix.New(len(queries), c.Machines.Classes)
	err := inBatches(ctx, len(queries), func(from, to int) {
		batch := queries[from:to]
		var zBatch [][]float32
		if judge != nil {
			batch = clamped(batch)
			z := matrix.New(len(batch), c.Width())
			judge.residuals(z, batch, nil)
			judge.trust(z)
			zBatch = z.RowViews()
		}
		sums := matrix.New(len(batch), len(rows))
		kernel.Block(sums, c.Distance, batch, rows, zBatch, zRows)
		c.score(decisions.Slice(from, to), sums, batch, corrections)
	})
	return decisions, err
}

// clamped returns a copy of rows whose distances cannot overflow, since 0·∞ would spoil a whole sum.
func clamped(rows [][]float32) [][]float32 {
	const most = 1e15
	copied := copyRows(rows, spread(len(rows), len(rows)))
	for k, v := range copied.Data {
		if v > most || v < -most {
			copied.Data[k] = max(-most, min(most, v))
		}
	}
	return copied.RowViews()
}

// score turns the sums of a batch of queries into their decisions, and overwrites the sums.
func (c *Classifier) score(dst, sums matrix.Dense, queries [][]float32, corrections []correction) {
	if len(corrections) > 1 {
		values := make([]float32, sums.Cols)
		for machine := range corrections {
			for q, query := range queries {
				copy(values, sums.Row(q))
				corrections[machine].apply(values, query)
				kernel.Exp(values, values, c.Gamma)
				dst.Row(q)[machine] = simd.Dot(values, c.Machines.Coefficients.Row(machine)) + c.Machines.Bias[machine]
			}
		}
		return
	}
	if len(corrections) == 1 {
		for q, query := range queries {
			corrections[0].apply(sums.Row(q), query)
		}
	}
	if c.Distance != kernel.Linear {
		kernel.Exp(sums.Data, sums.Data, c.Gamma)
	}
	copy(dst.Data, c.Machines.Decide(sums).Data)
}

// corrections unpacks Unreliable, and returns nil if it is empty.
func (c *Classifier) corrections(rows [][]float32) []correction {
	if c.Unreliable.Rows == 0 {
		return nil
	}
	all, rest := make([]correction, c.kernelCount()), c.Unreliable.Data
	for machine := range all {
		var drops sparse
		for i := range rows {
			for len(rest) > 0 && slices.Equal(rest[:entryColumn], []float32{float32(machine), float32(i)}) {
				drops.Entries.add(int32(rest[entryColumn]), 1-rest[entryZ])
				rest = rest[entryWidth:]
			}
			drops.appendRow(Drops{})
		}
		all[machine] = newCorrection(c.Distance, rows, drops)
	}
	return all
}
