//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"example.com/kinema/learn/matrix"
)

func init() {
	measure("speed/svm", svmSpeed)
	measure("speed/large", largeTable)
}

// svmSpeed trains on a1a.t and scores a1a, with LIBSVM's default C and γ.
func svmSpeed(b *bench) {
	data, test, file := b.path("tables", "a1a.t"), b.path("tables", "a1a"), filepath.Join(b.fresh(), "model")
	training := b.command("svm-train", "-q", data, file)
	scoring := b.command("svm-predict", test, file, file+".out")
	var t trained
	ours := median(3, func() cost {
		t = b.train(data, b.fresh(), "--test", test, "--cost", "1", "--gamma", fmt.Sprint(1.0/123))
		return t.cost
	})
	header("whole command", "accuracy", "CPU s", "wall s", "peak MB")
	row("`svm-train` and `svm-predict` | %s | %.2f | %.2f | %.0f", strings.Fields(scoring.out)[2], training.cpu+scoring.cpu, training.wall+scoring.wall, training.megabytes)
	row("`kinema train --test` | %.4f%% | %.2f | %.2f | %.0f", 100*t.Accuracy, ours.cpu, ours.wall, ours.megabytes)
}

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
