package pska

import (
	"slices"
	"sync"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// Drops is a sparse vector of u = 1 − z, with At increasing.
type Drops struct {
	At []int32
	By []float32
}

func (d *Drops) add(at int32, by float32) {
	if by > 0 {
		d.At, d.By = append(d.At, at), append(d.By, by)
	}
}

// lower brings each of z down to 1 − u.
func (d Drops) lower(z []float32) {
	for k, l := range d.At {
		z[l] = min(z[l], 1-d.By[k])
	}
}

// toward returns the vector that lies the given fraction of the way from d to goal.
func (d Drops) toward(goal Drops, fraction float32) Drops {
	var mixed Drops
	for i, j := 0, 0; i < len(d.At) || j < len(goal.At); {
		inOld := j == len(goal.At) || i < len(d.At) && d.At[i] <= goal.At[j]
		inGoal := i == len(d.At) || j < len(goal.At) && goal.At[j] <= d.At[i]
		var at int32
		var from, to float32
		if inOld {
			at, from = d.At[i], d.By[i]
			i++
		}
		if inGoal {
			at, to = goal.At[j], goal.By[j]
			j++
		}
		mixed.add(at, min(1, from+fraction*(to-from)))
	}
	return mixed
}

// sparse is a matrix of u = 1 − z, with its rows laid end to end.
type sparse struct {
	Entries Drops
	Ends    []int32 // where each row ends in Entries
}

func (s *sparse) span(i int) (from, to int32) {
	if i > 0 {
		from = s.Ends[i-1]
	}
	return from, s.Ends[i]
}

func (s *sparse) row(i int) Drops {
	from, to := s.span(i)
	return Drops{At: s.Entries.At[from:to], By: s.Entries.By[from:to]}
}

func (s *sparse) appendRow(d Drops) {
	s.Entries.At, s.Entries.By = append(s.Entries.At, d.At...), append(s.Entries.By, d.By...)
	s.Ends = append(s.Ends, int32(len(s.Entries.At)))
}

// total is ‖1 − z‖₁.
func (s *sparse) total() float64 {
	var sum float64
	for _, by := range s.Entries.By {
		sum += float64(by)
	}
	return sum
}

func (s *sparse) transpose(width int) sparse {
	count := len(s.Entries.At)
	t := sparse{Entries: Drops{At: make([]int32, count), By: make([]float32, count)}, Ends: make([]int32, width)}
	for _, l := range s.Entries.At {
		t.Ends[l]++
	}
	// Each of Ends starts at its row's beginning and moves to its end as the row fills.
	var start int32
	for l, size := range t.Ends {
		t.Ends[l], start = start, start+size
	}
	for i := range s.Ends {
		row := s.row(i)
		for k, l := range row.At {
			t.Entries.At[t.Ends[l]], t.Entries.By[t.Ends[l]] = int32(i), row.By[k]
			t.Ends[l]++
		}
	}
	return t
}

// correction turns a query's plain distances into those of Sec. 2.4, where the query has z = 1 and the rows do not.
type correction struct {
	distance kernel.Distance
	drops    sparse
	values   []float32 // of the rows, at each entry of drops
	suppress bool      // z multiplies the values, and not their distances
}

func newCorrection(d kernel.Distance, x [][]float32, drops sparse) correction {
	c := correction{distance: d, drops: drops, values: make([]float32, len(drops.Entries.At))}
	for i, row := range x {
		from, to := drops.span(i)
		gather(c.values[from:to], row, drops.Entries.At[from:to])
	}
	return c
}

// apply subtracts Σₗ u_jl·d(query_l, x_jl) from each sums[j], or under suppression changes those terms to d(query_l, z_jl·x_jl).
func (c *correction) apply(sums, query []float32) {
	room := spareTerms.Get().(*[]float32)
	defer spareTerms.Put(room)
	entries := c.drops.Entries
	*room = slices.Grow((*room)[:0], len(entries.At))
	terms := (*room)[:len(entries.At)]
	if gather(terms, query, entries.At); !c.suppress {
		kernel.Terms(terms, c.distance, terms, c.values)
	}
	for j := range sums {
		switch from, to := c.drops.span(j); {
		case from == to:
		case c.suppress:
			sums[j] += suppressedChange(c.distance, terms[from:to], c.values[from:to], entries.By[from:to])
		default:
			sums[j] -= simd.Dot(terms[from:to], entries.By[from:to])
		}
	}
	simd.Floor(sums)
}

var spareTerms = sync.Pool{New: func() any { return new([]float32) }}

// termsAgainst sets dst[j] to d(value, column[j]).
func termsAgainst(dst []float32, d kernel.Distance, value float32, column []float32) {
	simd.Affine(dst, 0, column, value)
	kernel.Terms(dst, d, dst, column)
}

// adaptedSums sets dst to the sums of Eq. 3 among the training rows. Since
// z_il·z_jl = 1 − u_il(1 − u_jl/2) − u_jl(1 − u_il/2), they are the plain sums less C + Cᵀ, where
// C_ij = Σₗ u_il(1 − u_jl/2)·d(x_il, x_jl) needs only the entries that have moved.
func (p *Problem) adaptedSums(dst matrix.Dense, d kernel.Distance, drops *sparse) {
	terms := make([]float32, dst.Cols)
	p.correctedSums(dst, drops, func(column []float32, moved Drops, shares []float32) {
		for k, j := range moved.At {
			shares[j] -= moved.By[k] / 2
		}
		for k, i := range moved.At {
			termsAgainst(terms, d, column[i], column)
			simd.Mul(terms, terms, shares)
			simd.Axpy(dst.Row(int(i)), moved.By[k], terms)
		}
	})
}

// correctedSums sets dst to the plain sums less C + Cᵀ. It calls add for each column with
// entries that have moved, to add that column's part of C to dst. The shares are all 1, for add to change.
func (p *Problem) correctedSums(dst matrix.Dense, drops *sparse, add func(column []float32, moved Drops, shares []float32)) {
	clear(dst.Data)
	byColumn, shares := drops.transpose(p.width()), make([]float32, dst.Cols)
	for l := range byColumn.Ends {
		if moved := byColumn.row(l); len(moved.At) > 0 {
			simd.Affine(shares, 0, shares, 1)
			add(p.column(int32(l)), moved, shares)
		}
	}
	// A strip of rows at a time meets the same columns, transposed, from the diagonal on.
	const strip = 64
	rows, plain, turned := dst.RowViews(), matrix.New(strip, dst.Cols), matrix.New(strip, dst.Cols)
	for some := range slices.Chunk(spread(dst.Rows, dst.Rows), strip) {
		first := some[0]
		p.Sums.Fill(plain.Slice(0, len(some)), some, nil)
		simd.Transpose(turned.Data, turned.Cols, rows[first:], first, len(some))
		for k, i := range some {
			row := rows[i][first:]
			simd.Axpy(row, 1, turned.Row(k))
			simd.Affine(row, -1, row, 0)
			simd.Axpy(row, 1, plain.Row(k)[first:])
			simd.Floor(row)
		}
		if end := first + len(some); end < dst.Rows {
			simd.Transpose(dst.Data[end*dst.Cols+first:], dst.Cols, rows[first:end], end, dst.Cols-end)
		}
	}
}
