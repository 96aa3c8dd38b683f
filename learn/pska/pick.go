package pska

import (
	"slices"

	"example.com/kinema/learn/matrix"
)

// gather sets dst[k] to src[at[k]].
func gather[T any, I int | int32](dst, src []T, at []I) {
	dst = dst[:len(at)]
	for k, i := range at {
		dst[k] = src[i]
	}
}

// copyRows returns a copy of the given rows of x.
func copyRows(x [][]float32, rows []int) matrix.Dense {
	m := matrix.New(len(rows), len(x[0]))
	for k, i := range rows {
		copy(m.Row(k), x[i])
	}
	return m
}

// copyColumns returns a copy of the given columns of x.
func copyColumns(x [][]float32, columns []int32) matrix.Dense {
	m := matrix.New(len(x), len(columns))
	for i, row := range x {
		gather(m.Row(i), row, columns)
	}
	return m
}

// spread returns at most limit of the numbers below n, evenly spaced and in order.
func spread(n, limit int) []int {
	picks := make([]int, min(n, limit))
	for k := range picks {
		picks[k] = k * n / len(picks)
	}
	return picks
}

// largest returns, in increasing order, the positions of the count largest values above floor, or of all if there are fewer.
func largest(values []float32, count int, floor float32) []int32 {
	if count <= 0 {
		return nil
	}
	// Once full, kept is a heap with its smallest value first, and that is the floor.
	kept := make([]int32, 0, count)
	sink := func(at int) {
		for child := 2*at + 1; child < count; at, child = child, 2*child+1 {
			if child+1 < count && values[kept[child+1]] < values[kept[child]] {
				child++
			}
			if values[kept[at]] <= values[kept[child]] {
				return
			}
			kept[at], kept[child] = kept[child], kept[at]
		}
	}
	for i, v := range values {
		if !(v > floor) {
			continue
		}
		if len(kept) == count {
			kept[0] = int32(i)
			sink(0)
		} else {
			if kept = append(kept, int32(i)); len(kept) < count {
				continue
			}
			for at := count / 2; at >= 0; at-- {
				sink(at)
			}
		}
		floor = values[kept[0]]
	}
	slices.Sort(kept)
	return kept
}

// quantile sorts values and returns the one that the given share of them lie below, or 0 if there are none.
func quantile(values []float32, share float64) float32 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}
