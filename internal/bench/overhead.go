//go:build unix

package main

import (
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/svm"
	"example.com/kinema/model"
)

func init() { measure("speed/overhead", overhead) }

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
		x := must(parallel.Map(b.ctx, together(slices.Concat(train, test)), func(f recording.File) ([]float32, error) {
			return f.Vector(b.ctx, e.Descriptors.Features(), e.Vocabulary)
		}))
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

func together(rows []dataset.Row) []recording.File {
	list := make([]recording.File, len(rows))
	for i, r := range rows {
		list[i].Path = r.Path
	}
	return recording.Together(list)
}

// vocabulary samples as much as training does.
func (b *bench) vocabulary(features encode.Features, rows []dataset.Row) *encode.Vocabulary {
	const clips, frames, descriptors = 200, 100, 120_000
	all := matrix.Dense{Cols: features.Layout().Width}
	for _, some := range must(parallel.Map(b.ctx, together(rows[:clips]), func(f recording.File) (drawn matrix.Dense, _ error) {
		sampler := func() *encode.Sampler { return encode.NewSampler(all.Cols, descriptors/clips, 0) }
		err := f.Short().Sample(b.ctx, features, frames, sampler, []dataset.Range{{}}, func(_ int, rows matrix.Dense, fault error) error {
			drawn = rows
			return fault
		})
		return drawn, err
	})) {
		all.Rows, all.Data = all.Rows+some.Rows, append(all.Data, some.Data...)
	}
	return must(encode.Fit(b.ctx, features.Layout(), all, encode.Options{Kind: encode.Fisher}))
}
