package simd

import (
	"math"
	"slices"
)

// A SparseRow holds the values of a row that are not zero. The assembly knows its layout.
type SparseRow = struct {
	places []int // in a panel
	values []float32
	width  int // with the zeros
}

// SparseRows returns the rows without their zeros, and how many values that leaves, or nil as soon as those are too many.
func SparseRows(x [][]float32, most int) (rows []SparseRow, total int) {
	rows = make([]SparseRow, len(x))
	var places []int
	var values []float32
	for i, row := range x {
		places, values = slices.Grow(places[:0], len(row))[:len(row)], slices.Grow(values[:0], len(row))[:len(row)]
		count := 0
		for l, v := range row {
			// Every value is written and only some are kept, since a branch would often be mispredicted.
			places[count], values[count] = l*PanelWidth, v
			count += int((math.Float32bits(v)&math.MaxInt32 + math.MaxInt32) >> 31)
		}
		if total += count; total > most {
			return nil, 0
		}
		rows[i] = SparseRow{slices.Clone(places[:count]), slices.Clone(values[:count]), len(row)}
	}
	return rows, total
}

// SparseDots sets dst[i·PanelWidth+j] to the dot product of rows[i] with the panel's row j.
func SparseDots(dst, panel []float32, rows []SparseRow) {
	need(len(rows)*PanelWidth, dst)
	for i := range rows {
		need(rows[i].width*PanelWidth, panel)
	}
	sparseDots[active](dst, panel, rows)
}

var sparseDots = forms(func(dst, panel []float32, rows []SparseRow) {
	for i, row := range rows {
		for j := 0; j < PanelWidth; j += 4 {
			var s0, s1, s2, s3 float32
			for k, x := range row.values {
				y := (*[4]float32)(panel[row.places[k]+j:])
				s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
			}
			*(*[4]float32)(dst[i*PanelWidth+j:]) = [4]float32{s0, s1, s2, s3}
		}
	}
})

// DotsToDistances turns one row's dot products with others into squared distances, given every squared length.
// What is under a share of the two lengths has lost its digits and becomes zero,
// and what overflows becomes the largest float32.
func DotsToDistances(dots, lengths []float32, length, share float32) {
	need(len(dots), lengths)
	dotsToDistances[active](dots, lengths, length, share)
}

var dotsToDistances = forms(func(dots, lengths []float32, length, share float32) {
	for j, dot := range dots {
		both := length + lengths[j]
		if dots[j] = both - 2*dot; dots[j] < share*both {
			dots[j] = 0
		} else if !(dots[j] <= math.MaxFloat32) {
			dots[j] = math.MaxFloat32
		}
	}
})
