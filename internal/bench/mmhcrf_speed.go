//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/npy"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/model"
)

func init() {
	measure("speed/root", rootSolverSpeed)
	measure("speed/growth", growth)
}

func (b *bench) decode(clip string) cost {
	return b.command("ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-i", clip, "-f", "null", "-").cost
}

// rootSolverSpeed solves for the root filter on split 1's training frames, here and in LIBLINEAR.
func rootSolverSpeed(b *bench) {
	rows, _ := must(dataset.Load(b.path("weizmann", "split1.csv"), dataset.Options{})).Split()
	classes := dataset.Classes(rows)
	motions := make([][]efros.Motion, len(rows))
	for i, r := range rows {
		for m, err := range efros.Describe(efros.Sightings(b.ctx, r.Path, efros.Rate, nil), r.Range.Contains) {
			check(err)
			motions[i] = append(motions[i], m)
		}
	}
	header("matrix", "objective: ours, LIBLINEAR's", "our CPU s", "LIBLINEAR's", "ratio")
	for _, context := range []int{0, model.DefaultContext} {
		settings := model.Settings{PartSettings: model.PartSettings{Context: &context}}
		m := model.NewFrames(settings)
		var x matrix.Dense
		var y []float32
		for i, r := range rows {
			for frame, err := range m.View.Examples(efros.Replay(motions[i])) {
				check(err)
				if frame.Root != nil {
					x.Append(slices.Concat(frame.Root...))
					y = append(y, float32(slices.Index(classes, r.Label)))
				}
			}
		}
		// Both solvers get the same whole rows, though in training neighbouring frames share memory.
		examples := make([]mmhcrf.Example, x.Rows)
		for i := range examples {
			examples[i] = mmhcrf.Example{Root: [][]float32{x.Row(i)}, Class: int(y[i])}
		}
		start := must(m.Start(b.ctx, examples, len(classes), settings))
		var end *mmhcrf.State
		ours := median(3, func() cost {
			return timed(func() { end = must(mmhcrf.Train(b.ctx, examples, start.Weights, start.Options)) })
		})
		objective := end.Outer[0].Objective
		peer := b.peer("crammer_singer.py", b.array(x.Data, x.Rows, x.Cols), b.array(y, len(y)), fmt.Sprint(start.Options.Cost), fmt.Sprint(objective))
		row("%d × %d | %.1f, %.1f | %.3f | %.3f | %.1f×", x.Rows, x.Cols, objective, peer.Quality, ours.cpu, peer.Seconds, peer.Seconds/ours.cpu)
	}
}

// array saves values for a peer, and returns the file's path.
func (b *bench) array(values []float32, shape ...int) string {
	path := filepath.Join(b.fresh(), "array.npy")
	check(files.Write(context.Background(), path, func(w io.Writer) error { return npy.Write(w, values, shape...) }))
	return path
}

// growth trains on a synthetic set, and on one ten times its size.
func growth(b *bench) {
	header("synthetic clips", "CPU s", "wall s", "peak MB", "rounds: root + parts", "per video")
	for _, people := range []int{15, 150} {
		t := b.train(must(synth.WriteSet(b.ctx, b.fresh(), people, people/3)), b.fresh(), "--method", "mmhcrf")
		row("%d | %.1f | %.1f | %.0f | %d + %d | %.3f", t.TrainingRows+t.Rows, t.cpu, t.wall, t.megabytes, t.Solver[0].Rounds, t.Solver[1].Rounds, t.Accuracy)
	}
}
