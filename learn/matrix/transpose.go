package matrix

// Transpose writes the columns of m to dst, one after another.
func Transpose(dst []float32, m Dense) {
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			dst[j*m.Rows+i] = v
		}
	}
}
