package kernel

import (
	"math"
	"slices"

	"example.com/kinema/learn/matrix"
)

// A Source gives sums or kernel values among one set of rows. It is safe for concurrent use.
type Source interface {
	// Len returns the number of rows.
	Len() int
	// Fill sets dst[i][j] to the value for rows[i] and cols[j]. A nil cols means every row.
	Fill(dst matrix.Dense, rows, cols []int)
}

// Stored serves the entries of a square, symmetric matrix.
func Stored(m matrix.Dense) Source { return stored{m} }

type stored struct{ m matrix.Dense }

func (s stored) Len() int { return s.m.Rows }

func (s stored) Fill(dst matrix.Dense, rows, cols []int) {
	for i, r := range rows {
		from, to := s.m.Row(r), dst.Row(i)
		if cols == nil {
			copy(to, from)
		}
		for j, c := range cols {
			to[j] = from[c]
		}
	}
}

// Subset serves the given rows of s, numbered from 0.
func Subset(s Source, rows []int) Source {
	switch s := s.(type) {
	case subset:
		return subset{s.whole, matrix.Pick(s.rows, rows)}
	case values:
		return values{Subset(s.Source, rows), s.gamma}
	case *Sparse:
		return s.pick(rows)
	case *onDemand:
		return &onDemand{distance: s.distance, rows: s.rows.pick(rows)}
	}
	return subset{s, append([]int{}, rows...)}
}

type subset struct {
	whole Source
	rows  []int
}

func (s subset) Len() int { return len(s.rows) }

func (s subset) Fill(dst matrix.Dense, rows, cols []int) {
	if cols == nil {
		s.whole.Fill(dst, matrix.Pick(s.rows, rows), s.rows)
	} else {
		s.whole.Fill(dst, matrix.Pick(s.rows, rows), matrix.Pick(s.rows, cols))
	}
}

// Values turns sums into kernel values as they are read: exp(−γ·sum), or under [Linear] the sum itself.
func Values(sums Source, d Distance, gamma float64) Source {
	if d == Linear {
		return sums
	}
	return values{sums, gamma}
}

type values struct {
	Source
	gamma float64
}

func (v values) Fill(dst matrix.Dense, rows, cols []int) {
	v.Source.Fill(dst, rows, cols)
	Exp(dst.Data, dst.Data, v.gamma)
}

// typicalRows gives some 30,000 pairs, whose median is within a few per cent of that of all pairs.
const typicalRows = 256

// Typical returns the median of the positive, finite values between different rows, from an evenly
// spaced sample of rows, or 1 if there is none. Its inverse is a good first γ.
func Typical(s Source) float64 {
	rows := make([]int, min(s.Len(), typicalRows))
	for i := range rows {
		rows[i] = i * s.Len() / len(rows)
	}
	sample := matrix.New(len(rows), len(rows))
	s.Fill(sample, rows, rows)
	var positive []float32
	for i := range rows {
		for _, v := range sample.Row(i)[:i] {
			if v > 0 && v <= math.MaxFloat32 {
				positive = append(positive, v)
			}
		}
	}
	if len(positive) == 0 {
		return 1
	}
	slices.Sort(positive)
	return float64(positive[len(positive)/2])
}
