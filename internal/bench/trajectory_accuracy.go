//go:build unix

package main

import (
	"os"

	"gonum.org/v1/gonum/stat"

	"example.com/kinema/features/trajectory"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/npy"
	"example.com/kinema/learn/matrix"
)

func init() { measure("accuracy/trajectories", compareTrajectories) }

// compareTrajectories compares the papers' setting with the original program's rows.
func compareTrajectories(b *bench) {
	file := must(os.Open(b.path("kth", "person01_boxing_d1.trajectories.npy")))
	defer func() { _ = file.Close() }()
	reference := matrix.Dense{Rows: 2092, Cols: 436}
	reference.Data = must(npy.Read(file, reference.Rows, reference.Cols))

	clip := b.frames(b.boxingClip(), video.Options{})
	options, count := trajectory.Published(false, len(clip)), 0
	ours, theirs := make([]float64, reference.Cols), make([]float64, reference.Cols)
	add := func(sums []float64, rows matrix.Dense) {
		for i, v := range rows.Data {
			sums[i%rows.Cols] += float64(v)
		}
	}
	add(theirs, reference)
	describe(options, clip, func(rows matrix.Dense) { count += rows.Rows; add(ours, rows) })

	header("KTH boxing clip, without compensation", "beside the original program")
	row("rows | %d of %d", count, reference.Rows)
	for _, c := range options.Layout().Channels {
		row("correlation of the mean %s | %.3f", c.Name, stat.Correlation(ours[c.Offset:][:c.Size], theirs[c.Offset:][:c.Size], nil))
	}
}
