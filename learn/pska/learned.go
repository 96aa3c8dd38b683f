package pska

import (
	"fmt"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// The columns of [Classifier.Unreliable].
const (
	entryMachine = iota
	entryRow
	entryColumn
	entryZ
	entryWidth
)

// learned is the [adaptation] of [Classifier.Unreliable], whose queries have z = 1 (Sec. 2.4).
type learned struct{ *Classifier }

func (c learned) check() error {
	if c.Unreliable.Rows > 0 && c.Unreliable.Cols != entryWidth {
		return fmt.Errorf("an unreliable entry has %d values, not %d", c.Unreliable.Cols, entryWidth)
	}
	isIndex := func(v float32, n int) bool { return v >= 0 && float64(v) < float64(n) && v == float32(int(v)) }
	for k := range c.Unreliable.Rows {
		e := c.Unreliable.Row(k)
		if !isIndex(e[entryMachine], c.kernelCount()) || !isIndex(e[entryRow], c.Rows.Rows) ||
			!isIndex(e[entryColumn], c.Width()) || e[entryZ] < 0 || e[entryZ] > 1 {
			return fmt.Errorf("unreliable entry %d is out of range", k)
		}
		if k > 0 && slices.Compare(c.Unreliable.Row(k - 1)[:entryZ], e[:entryZ]) >= 0 {
			return fmt.Errorf("unreliable entry %d is out of order", k)
		}
	}
	return nil
}

// kernelCount is the number of different kernels that the machines use.
func (c learned) kernelCount() int {
	if c.Shared || c.Unreliable.Rows == 0 {
		return 1
	}
	return c.Machines.Coefficients.Rows
}

func (c learned) decider() batchFunc {
	rows := c.Rows.RowViews()
	corrections := c.corrections(rows)
	if corrections == nil {
		return c.plainDecider(rows)
	}
	return func(dst matrix.Dense, queries [][]float32) {
		sums := matrix.New(len(queries), len(rows))
		kernel.Block(sums, c.Distance, queries, rows, nil, nil)
		c.score(dst, sums, queries, corrections)
	}
}

func (c learned) judge() batchFunc {
	corrections := c.corrections(c.Rows.RowViews())
	return func(z matrix.Dense, rows [][]float32) {
		simd.Affine(z.Data, 0, z.Data, 1)
		for k, row := range rows {
			i := c.find(row)
			for machine := 0; i >= 0 && machine < len(corrections); machine++ {
				corrections[machine].drops.row(i).lower(z.Row(k))
			}
		}
	}
}

func (c learned) plainDecider(rows [][]float32) batchFunc {
	sparse := kernel.NewSparse(c.Distance, rows)
	return func(dst matrix.Dense, queries [][]float32) {
		c.weigh(dst, func(sums matrix.Dense, from, to int) {
			if sparse != nil {
				sparse.Block(sums, queries, from, to)
			} else {
				kernel.Block(sums, c.Distance, queries, rows[from:to], nil, nil)
			}
		})
	}
}

// weigh sets some queries' decisions where every machine has the same kernel. fill sets their sums to a range of Rows.
func (c *Classifier) weigh(dst matrix.Dense, fill func(sums matrix.Dense, from, to int)) {
	copy(dst.Data, c.Machines.DecideInTiles(dst.Rows, func(values matrix.Dense, from, to int) {
		if fill(values, from, to); c.Distance != kernel.Linear {
			kernel.Exp(values.Data, values.Data, c.Gamma)
		}
	}).Data)
}

// score turns the plain sums of a batch of queries into their decisions, and overwrites the sums.
func (c learned) score(dst, sums matrix.Dense, queries [][]float32, corrections []correction) {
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
	for q, query := range queries {
		corrections[0].apply(sums.Row(q), query)
	}
	kernel.Exp(sums.Data, sums.Data, c.Gamma)
	copy(dst.Data, c.Machines.Decide(sums).Data)
}

// corrections unpacks Unreliable, and returns nil if it is empty.
func (c learned) corrections(rows [][]float32) []correction {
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
		all[machine].suppress = c.Suppressed
	}
	return all
}
