//go:build unix

package main

import (
	"fmt"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/model"
)

func init() {
	measure("accuracy/weizmann", weizmannAccuracy)
	measure("accuracy/tracker", trackerAccuracy)
	measure("accuracy/solver", solverRepeats)
}

func weizmannAccuracy(b *bench) {
	header("flags", "per frame", "per video", "per frame in each split")
	cache := b.fresh()
	for _, flags := range []string{"--method mmhcrf", "--method hcrf", "--method root", "--method mmhcrf --context 0 --parts 10", "--method root --context 0"} {
		frames, videos, each := b.weizmann(cache, strings.Fields(flags)...)
		row("`%s` | %.4f | %.4f | %s", flags, frames, videos, strings.Join(each, ", "))
	}
}

func trackerAccuracy(b *bench) {
	header("data", "annotated frames", "centre inside the box")
	for _, set := range []string{"weizmann", "kth"} {
		var inside, annotated int
		for path, boxes := range must(dataset.LoadBoxes(b.path(set, "boxes.csv"))) {
			annotated += len(boxes)
			for s, err := range efros.Sightings(b.ctx, path, efros.Rate, nil) {
				check(err)
				if box, ok := boxes[s.Index]; ok && s.Found && box.Contains(s.SourceBox().Centre()) {
					inside++
				}
			}
		}
		row("%s | %d | %.4f", set, annotated, float64(inside)/float64(annotated))
	}
}

// solverRepeats trains one model in several ways, each from its own empty cache.
func solverRepeats(b *bench) {
	header("flags", "model's SHA-256", "rounds: root + parts", "largest final gap", "objective after each outer round")
	for _, flags := range []string{
		"--runner prism", "--runner direct",
		"--runner prism --shards 7 --rounds-per-job 5", "--runner direct --shards 7 --rounds-per-job 5",
	} {
		t := b.train(b.path("weizmann", "split1.csv"), b.fresh(), append(strings.Fields(flags), "--method", "mmhcrf")...)
		root, parts := t.Solver[0], t.Solver[1]
		gap, objectives := root.Gap, []string{}
		for _, outer := range parts.Outer {
			gap, objectives = max(gap, outer.Gap), append(objectives, fmt.Sprintf("%.1f", outer.Objective))
		}
		row("`%s` | %.12s | %d + %d | %.2f%% | %s", flags, must(model.Load(t.run)).Digest(), root.Rounds, parts.Rounds, 100*gap, strings.Join(objectives, ", "))
	}
}
