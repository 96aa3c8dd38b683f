package matrix

import "example.com/kinema/internal/simd"

// Transpose writes the columns of m to dst, one after another.
func Transpose(dst []float32, m Dense) { simd.Transpose(dst, m.Rows, m.RowViews(), 0, m.Cols) }
