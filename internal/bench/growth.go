//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/matrix"
)

// These show how time and memory grow, each at a usual size and at ten times that.
func init() {
	measure("speed/growth/clips", growth)
	measure("speed/growth/table", largeTable)
	measure("speed/growth/summarize", summarySpeed)
}

// growth trains on a synthetic set, and on one ten times its size.
func growth(b *bench) {
	header("synthetic clips", "CPU s", "wall s", "peak MB", "rounds: root + parts", "per video")
	for _, people := range []int{15, 150} {
		t := b.train(must(synth.WriteSet(b.ctx, b.fresh(), people, people/3)), b.fresh(), "--method", "mmhcrf")
		row("%d | %.1f | %.1f | %.0f | %d + %d | %.3f", t.TrainingRows+t.Rows, t.cpu, t.wall, t.megabytes, t.Solver[0].Rounds, t.Solver[1].Rounds, t.Accuracy)
	}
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

// summarySpeed runs the whole command, from an empty cache, on 3,000 and on 30,000 fragments of synthetic clips.
func summarySpeed(b *bench) {
	// These stay in view, and each clip of a minute has 746 fragments.
	actions, data := []string{"jack", "jump", "wave", "bend"}, b.fresh()
	small := must(synth.WriteSet(b.ctx, b.fresh(), 2, 0))
	run := b.train(small, b.fresh(), "--method", "root").run
	header("clips of a minute", "fragments", "CPU s", "wall s", "peak MB")
	for _, clips := range []int{5, 44} {
		rows := make([]dataset.Row, clips)
		check(parallel.For(b.ctx, clips, func(i int) error {
			rows[i] = dataset.Row{Path: filepath.Join(data, fmt.Sprint(i, ".mp4")), Label: actions[i%len(actions)], Group: strconv.Itoa(i)}
			return synth.Clip{Action: rows[i].Label, Person: i + 1, Seconds: 60}.Save(b.ctx, rows[i].Path)
		}))
		out := b.fresh()
		args := []string{"summarize", run, "--data", b.manifest(rows), "--out", out, "--cache", b.fresh()}
		for _, action := range actions {
			args = append(args, "--class", action)
		}
		done := b.command(b.kinema, args...)
		row("%d | %d | %.0f | %.0f | %.0f", clips, readIndex(out).Fragments, done.cpu, done.wall, done.megabytes)
	}
}
