//go:build unix

package main

import (
	"math/rand/v2"

	"example.com/kinema/learn/matrix"
)

func init() { measure("speed/large", largeTable) }

// largeTable trains, with no flags, on synthetic tables of five overlapping classes.
func largeTable(b *bench) {
	header("table", "chosen", "estimated accuracy", "CPU s", "wall s", "peak MB")
	for _, rows := range []int{2000, 20000} {
		x, y, random := matrix.New(rows, 4000), make([]float32, rows), rand.New(rand.NewPCG(1, 1))
		for i, values := range x.RowViews() {
			y[i] = float32(i % 5)
			for j := range values {
				if values[j] = float32(random.NormFloat64()); j%5 == i%5 {
					values[j] += 0.15
				}
			}
		}
		t := b.train(b.table(x, y), b.fresh())
		row("%d × %d | %s | %.3f | %.0f | %.0f | %.0f", x.Rows, x.Cols, t.chosen(), t.Accuracy, t.cpu, t.wall, t.megabytes)
	}
}
