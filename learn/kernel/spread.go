package kernel

import "example.com/kinema/learn/matrix"

// Spread returns the variance of the rows in a kernel's feature space, from an evenly spaced
// sample of them, or 1 if they are all the same. An SVM's C is best measured against its inverse.
func Spread(values Source) float64 {
	rows := make([]int, min(values.Len(), 128))
	for i := range rows {
		rows[i] = i * values.Len() / len(rows)
	}
	k := matrix.New(len(rows), len(rows))
	values.Fill(k, rows, rows)
	var sum float64
	for i, row := range k.RowViews() {
		for _, v := range row {
			sum += float64(row[i]) - float64(v)
		}
	}
	if sum <= 0 {
		return 1
	}
	return sum / float64(len(k.Data))
}
