//go:build unix

package main

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"example.com/kinema/features/dataset"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/pipelines"
)

func init() {
	measure("accuracy/reconstruct", reconstructionAccuracy)
	measure("accuracy/summarize", summaryAccuracy)
}

// reconstructionAccuracy rebuilds test clips of split 1 from its training clips: all of Weizmann's,
// and of J-HMDB's the first in the order of seed 0, which are about 2 and 10 from each class.
func reconstructionAccuracy(b *bench) {
	header("data", "training clips", "fragments", "queries", "random", "plain", "adapted", "plain beats random", "adapted − plain")
	for _, set := range []struct {
		name          string
		train, tested int
	}{{"weizmann", 45, 36}, {"jhmdb", 210, 42}} {
		train, test := must(dataset.Load(b.path(set.name, "split1.csv"), dataset.Options{})).Split()
		first := func(rows []dataset.Row, n int) []dataset.Row { return matrix.Pick(rows, dataset.Shuffle(rows, 0)[:n]) }
		footage := b.footage(first(train, set.train))
		var random, plain, adapted, change []float64
		var r *pipelines.Reconstruction
		var wins int
		for _, q := range first(test, set.tested) {
			r = must(pipelines.Reconstruct(b.ctx, pipelines.ReconstructRequest{Footage: footage, Clip: q.Path, Range: q.Range}, pipelines.Execution{Cache: b.sharedCache()}))
			random, plain, adapted, change = append(random, r.Random), append(plain, r.Plain), append(adapted, r.Adapted), append(change, r.Adapted-r.Plain)
			if r.Plain < r.Random {
				wins++
			}
		}
		mean, deviation := stat.MeanStdDev(change, nil)
		row("%s | %d | %d | %d | %.2f | %.2f | %.2f | %d | %+.2f ± %.2f", set.name, r.Clips, r.Fragments, set.tested,
			stat.Mean(random, nil), stat.Mean(plain, nil), stat.Mean(adapted, nil), wins, mean, deviation/math.Sqrt(float64(set.tested)))
	}
}

// summaryAccuracy pools three Weizmann actions, drawn by seed, and cuts their fragments into three clusters.
// Purity is the share of fragments that have their cluster's commonest action.
func summaryAccuracy(b *bench) {
	const triples = 20
	all := must(dataset.Load(b.path("weizmann", "split1.csv"), dataset.Options{}))
	_, unseen := all.Split()
	classes, random := dataset.Classes(all.Rows), rand.New(rand.NewPCG(0, 0))
	drawn := map[string][]string{}
	for len(drawn) < triples {
		three := slices.Sorted(slices.Values(matrix.Pick(classes, random.Perm(len(classes))[:3])))
		drawn[strings.Join(three, ", ")] = three
	}
	header("clips", "kernel", "mean purity", "triples at 0.9 or more", "worst", "its actions")
	for _, rows := range [][]dataset.Row{unseen, all.Rows} {
		footage := b.footage(rows)
		for _, kernel := range []string{"adapted", "plain"} {
			var purities []float64
			var good int
			names := slices.Sorted(maps.Keys(drawn))
			for _, name := range names {
				request := pipelines.SummaryRequest{Footage: footage, Classes: drawn[name], Clusters: 3, Plain: kernel == "plain"}
				s, pure := must(pipelines.Summarize(b.ctx, request, pipelines.Execution{Cache: b.sharedCache()})), 0
				for _, c := range s.Clusters {
					pure += slices.Max(slices.Collect(maps.Values(c.Labels)))
				}
				if purities = append(purities, float64(pure)/float64(s.Fragments)); 10*pure >= 9*s.Fragments {
					good++
				}
			}
			worst := slices.Min(purities)
			row("%d | %s | %.3f | %d of %d | %.3f | %s", len(rows), kernel, stat.Mean(purities, nil), good, triples, worst, names[slices.Index(purities, worst)])
		}
	}
}

// footage has the rows as its training clips.
func (b *bench) footage(rows []dataset.Row) pipelines.Footage {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Test = false
	}
	return pipelines.Footage{Data: pipelines.Data{Location: b.manifest(rows)}}
}

func readIndex(folder string) (s pipelines.Summary) {
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(folder, pipelines.IndexName))), &s))
	return s
}
