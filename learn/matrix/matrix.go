// Package matrix holds the one float32 matrix type that Kinema uses.
//
// A matrix is a view: copying it, slicing it or taking a row shares the elements.
package matrix

import (
	"slices"

	"example.com/kinema/internal/simd"
)

// Dense is a matrix stored row by row with no padding.
type Dense struct {
	Rows, Cols int
	Data       []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Dense {
	return Dense{Rows: rows, Cols: cols, Data: make([]float32, rows*cols)}
}

// Row returns row i.
func (m *Dense) Row(i int) []float32 { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// Slice returns the rows from i up to but not including j.
func (m *Dense) Slice(i, j int) Dense {
	return Dense{Rows: j - i, Cols: m.Cols, Data: m.Data[i*m.Cols : j*m.Cols]}
}

// Bands cuts the matrix into slices of so many rows. The last may have fewer.
func (m *Dense) Bands(rows int) (bands []Dense) {
	for from := 0; from < m.Rows; from += rows {
		bands = append(bands, m.Slice(from, min(from+rows, m.Rows)))
	}
	return bands
}

// RowViews returns every row.
func (m *Dense) RowViews() [][]float32 {
	rows := make([][]float32, m.Rows)
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return rows
}

// Append adds a copy of row, which sets the number of columns if it is the first.
func (m *Dense) Append(row []float32) {
	m.Rows, m.Cols, m.Data = m.Rows+1, len(row), append(m.Data, row...)
}

// Argmax returns the index of the first largest value.
func Argmax(values []float32) int {
	at, best := 0, values[0]
	for i, v := range values {
		if v > best {
			at, best = i, v
		}
	}
	return at
}

// Finite reports whether no value is NaN or infinite.
func Finite(values []float32) bool {
	// Zero times an infinity or NaN is NaN, and times anything else is zero.
	for some := range slices.Chunk(values, len(zeros)) {
		if simd.Dot(some, zeros[:]) != 0 {
			return false
		}
	}
	return true
}

var zeros [1024]float32

// Pick returns the items, such as rows or their classes, at the given places, or nil if items is.
func Pick[T any](items []T, at []int) []T {
	if items == nil {
		return nil
	}
	picked := make([]T, len(at))
	for i, place := range at {
		picked[i] = items[place]
	}
	return picked
}
