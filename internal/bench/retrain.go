//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/pipelines"
)

func init() {
	measure("speed/retrain-weizmann", func(b *bench) { b.retraining("weizmann") })
	measure("speed/retrain-jhmdb", func(b *bench) { b.retraining("jhmdb") })
	measure("speed/retrain-unchanged", (*bench).retrainUnchanged)
}

func (b *bench) retrain(data, dir string) (outcome, pipelines.Retrained) {
	o := b.command(b.kinema, "retrain", data, "--registry", filepath.Join(dir, "registry"), "--cache", filepath.Join(dir, "cache"),
		"--json", "--settle", "0s", "--tolerance", "1")
	var r pipelines.Retrained
	check(json.Unmarshal([]byte(o.out), &r))
	return o, r
}

// retraining starts a registry on all but a random twentieth of a data set, and then adds the rest. The cold
// run is that first one, which has less to do than one on the whole set. The split's test rows are the hold-out.
func (b *bench) retraining(name string) {
	var old, added []dataset.Row
	train, test := must(dataset.Load(b.path(name, "split1.csv"), dataset.Options{})).Split()
	for _, side := range [][]dataset.Row{train, test} {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(side), func(i, j int) { side[i], side[j] = side[j], side[i] })
		n := (len(side) + 10) / 20
		old, added = append(old, side[n:]...), append(added, side[:n]...)
	}
	rows := slices.Concat(old, added)
	dir := b.fresh()
	manifest := filepath.Join(dir, "clips.csv")
	header("run", "rows", "added to training", "CPU s", "wall s", "share of the cold run's CPU", "and wall time", "hold-out accuracy")
	var cold outcome
	for _, step := range []struct {
		name string
		rows int
	}{{"cold", len(old)}, {"5% new", len(rows)}} {
		text := "path,label,group,split,end_frame\n"
		for _, r := range rows[:step.rows] {
			text += fmt.Sprintf("%q,%s,%q,%s,%s\n", r.Path, r.Label, r.Group, map[bool]string{false: "train", true: "test"}[r.Test],
				strings.TrimPrefix(fmt.Sprint(r.Range.EndFrame), "0"))
		}
		check(os.WriteFile(manifest, []byte(text), 0o600))
		o, r := b.retrain(manifest, dir)
		if cold.wall == 0 {
			cold = o
		}
		var metrics pipelines.Metrics
		check(json.Unmarshal(must(os.ReadFile(filepath.Join(r.Run, pipelines.MetricsName))), &metrics))
		row("%s | %d | %d | %.2f | %.2f | %.1f%% | %.1f%% | %.4f",
			step.name, step.rows, r.Changes.Added, o.cpu, o.wall, 100*o.cpu/cold.cpu, 100*o.wall/cold.wall, metrics.Accuracy)
	}
}

// retrainUnchanged has copies of a few of Weizmann's clips, which are checked like any others but extracted only once.
func (b *bench) retrainUnchanged() {
	const clips = 1000
	rows, dir := must(dataset.Load(b.path("weizmann", "split1.csv"), dataset.Options{})).Rows[:18], b.fresh()
	text := "path,label,group\n"
	for i := range clips {
		r := rows[i%len(rows)]
		name := fmt.Sprint(i, filepath.Ext(r.Path))
		check(os.WriteFile(filepath.Join(dir, name), must(os.ReadFile(r.Path)), 0o600))
		text += fmt.Sprintf("%s,%s,%s\n", name, r.Label, r.Group)
	}
	manifest := filepath.Join(dir, "clips.csv")
	check(os.WriteFile(manifest, []byte(text), 0o600))
	b.retrain(manifest, dir)
	o, r := b.retrain(manifest, dir)
	header("clips", "status", "CPU s", "wall s")
	row("%d | %s | %.3f | %.3f", clips, r.Status, o.cpu, o.wall)
}
