//go:build unix

package main

import (
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/svm"
	"example.com/kinema/model"
)

func init() {
	measure("speed/overhead", overhead)
	measure("speed/cores", twoCores)
}

// overhead trains on J-HMDB through the command, and then does the same sums with no Beam and no store. That second
// way is given the first's choices and writes no report, so the difference is an upper bound on what those two cost.
func overhead(b *bench) {
	manifest := b.path("jhmdb", "split1.csv")
	t := b.train(manifest, b.fresh(), "--method", "svm")
	m := must(model.Load(t.run))
	train, test := must(dataset.Load(manifest, dataset.Options{})).Split()
	var right int
	bare := timed(func() {
		e := model.Encoding{Descriptors: m.Vectors.Encoding.Descriptors}
		e.Vocabulary = b.vocabulary(e.Descriptors.Features(), matrix.Pick(train, dataset.Shuffle(train, 0)))
		x := must(parallel.Map(b.ctx, slices.Concat(train, test), func(r dataset.Row) ([]float32, error) { return e.Vector(b.ctx, r.Path) }))
		classes := make([]int, len(train))
		for i, r := range train {
			classes[i] = slices.Index(m.Classes, r.Label)
		}
		sums := must(kernel.Whole(b.ctx, kernel.Linear, x[:len(train)], nil))
		machines := must(svm.NewSolver(kernel.Stored(sums), 4*len(sums.Data)).OneVsAll(b.ctx, classes, len(m.Classes), nil, svm.Options{Cost: m.Settings.Cost}))
		decided := must(pska.Plain(kernel.Linear, 0, x[:len(train)], machines).Decide(b.ctx, x[len(train):]))
		for i, decisions := range decided.RowViews() {
			if m.Classes[matrix.Argmax(decisions)] == test[i].Label {
				right++
			}
		}
	})
	header("J-HMDB split 1", "accuracy", "mAP", "CPU s", "wall s", "peak MB")
	row("`kinema train --method svm` | %.4f | %.4f | %.1f | %.1f | %.0f", t.Accuracy, t.MeanAveragePrecision, t.cpu, t.wall, t.megabytes)
	row("the same, without Beam or the store | %.4f | | %.1f | %.1f |", float64(right)/float64(len(test)), bare.cpu, bare.wall)
	row("added | | | %.1f%% | %.1f%% |", 100*(t.cpu/bare.cpu-1), 100*(t.wall/bare.wall-1))
}

// vocabulary samples as much as training does.
func (b *bench) vocabulary(features encode.Features, rows []dataset.Row) *encode.Vocabulary {
	const clips, descriptors = 200, 120_000
	all := matrix.Dense{Cols: features.Layout().Width}
	for _, some := range must(parallel.Map(b.ctx, rows[:clips], func(r dataset.Row) (matrix.Dense, error) {
		sampler := encode.NewSampler(all.Cols, descriptors/clips, 0)
		err := encode.Describe(b.ctx, r.Path, features, sampler.Add)
		return sampler.Rows(), err
	})) {
		all.Rows, all.Data = all.Rows+some.Rows, append(all.Data, some.Data...)
	}
	return must(encode.Fit(b.ctx, features.Layout(), all, encode.Options{Kind: encode.Fisher}))
}

// twoCores holds a whole command, and the ffmpegs that it starts, to one core and then to two. It needs Linux's taskset.
// The runner is direct: on one core, prism spends a tenth of a second in each job waiting for itself, which would flatter the ratio.
func twoCores(b *bench) {
	everything := func(name string, classes, n int) string {
		rows := subset(b.path(name, "split1.csv"), classes, n)
		for i := range rows {
			rows[i].Test = true
		}
		return b.manifest(rows)
	}
	x := b.kernelRows(3000, 8000).file()
	header("whole command, from an empty cache", "wall s on one core", "on two", "speed-up")
	for _, c := range []struct {
		work string
		args []string
	}{
		{"`evaluate`: motion of 81 Weizmann clips", []string{"evaluate", b.partModel(), everything("weizmann", 9, 81)}},
		{"`evaluate`: Fisher vectors of 63 J-HMDB clips", []string{"evaluate", b.kernelModel(), everything("jhmdb", 21, 63)}},
		{"`kernel`: `l1`, 3,000 × 8,000", []string{"kernel", x, "--distance", "l1", "--out", b.fresh() + "/k.npy"}},
		{"`kernel`: `chi2`, 3,000 × 8,000", []string{"kernel", x, "--distance", "chi2", "--out", b.fresh() + "/k.npy"}},
	} {
		var walls [2]float64
		for last := range walls {
			walls[last] = median(3, func() cost {
				wall := b.command("taskset", slices.Concat([]string{"-c", fmt.Sprint("0-", last), b.kinema}, c.args, []string{"--runner", "direct", "--cache", b.fresh()})...).wall
				return cost{cpu: wall}
			}).cpu
		}
		row("%s | %.2f | %.2f | %.2f×", c.work, walls[0], walls[1], walls[0]/walls[1])
	}
}
