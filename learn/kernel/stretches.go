package kernel

import (
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// stretches holds the same stretch of each row of a side.
type stretches struct {
	views  [longSide][]float32
	copies []float32
}

// room returns a row of memory for each of a side's rows: for a copy of its stretch, or for half as many values and their weights.
func (s *stretches) room(rows side) matrix.Dense {
	const size = max(stretch, 2*simd.WeightOffset) + 16 // with a cache line over, so that rows fall in different cache sets
	return resize(&s.copies, len(rows.x), size)
}

// scaled returns n values of each row, times their weights if they have any. That is all the weighting that a product needs.
func (s *stretches) scaled(rows side, from, n int) [][]float32 {
	if rows.z != nil {
		return s.packed(rows, from, n)
	}
	for i, x := range rows.x {
		s.views[i] = slices.Clip(x)[from : from+n]
	}
	return s.views[:len(rows.x)]
}

// packed is scaled, but always copies. Copies are aligned and lie close together, so they are quicker to read many times.
func (s *stretches) packed(rows side, from, n int) [][]float32 {
	room := s.room(rows)
	for i, x := range rows.x {
		s.views[i], x = room.Row(i)[:n], slices.Clip(x)[from:from+n]
		if rows.z != nil {
			simd.Mul(s.views[i], x, rows.z[i][from:])
		} else {
			copy(s.views[i], x)
		}
	}
	return s.views[:len(rows.x)]
}

// paired returns n values of each row beside their weights, as [simd.Term.Weighted] reads them.
func (s *stretches) paired(rows side, from, n int) [][]float32 {
	room := s.room(rows)
	for i, x := range rows.x {
		weights := ones
		if rows.z != nil {
			weights = slices.Clip(rows.z[i])[from:]
		}
		s.views[i] = room.Row(i)
		copy(s.views[i], slices.Clip(x)[from:from+n])
		copy(s.views[i][simd.WeightOffset:], weights[:n])
	}
	return s.views[:len(rows.x)]
}

var ones = slices.Repeat([]float32{1}, simd.WeightOffset)
