//go:build unix

package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/fragment"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/sift"
	"example.com/kinema/features/table"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

func init() {
	enter("cluster", func(b *bench) {
		small, large := b.patches(100, 13), b.patches(50_000, 61)
		b.raceKMeans(small, 2)
		b.raceKMeans(large, 100)
		b.raceKMeans(large, 1000)
		b.raceMixture(small, 2)
		b.raceMixture(large, 100)
	})
	enter("ncut", cutRaces)
}

// patches returns the first values of SIFT descriptors from 15-Scene, centred. An image gives up to 2,500, evenly spaced.
func (b *bench) patches(rows, cols int) (points matrix.Dense) {
	const most = 2500
	images, out := must(dataset.Load(b.path("scenes", "split.csv"), dataset.Options{})).Rows, filepath.Join(b.fresh(), "sift.npy")
	for _, i := range dataset.Shuffle(images, 0) {
		if points.Rows == rows {
			break
		}
		b.command(b.kinema, "extract", "sift", images[i].Path, "--out", out)
		all := must(table.LoadMatrix(out))
		count := min(most, all.Rows, rows-points.Rows)
		for k := range count {
			points.Append(all.Row(k * all.Rows / count)[sift.Descriptor:][:cols])
		}
	}
	mean := make([]float32, cols)
	for at, v := range points.Data {
		mean[at%cols] += v / float32(rows)
	}
	for at := range points.Data {
		points.Data[at] -= mean[at%cols]
	}
	return points
}

// raceToObjective lets scikit-learn stop as soon as it has our objective, so that neither result is the worse. The
// objective is computed here, from the result alone. These methods skip work, so they have no count of operations.
func (b *bench) raceToObjective(work, kind string, points matrix.Dense, k int, ours func(), objective func() float64) {
	b.race(race{
		work: work, input: fmt.Sprintf("%s SIFT, %s clusters", shapeOf(points), thousands(k)), peer: "scikit-learn",
		ours: func() cost { return timed(ours) },
		theirs: func() float64 {
			return b.peer("clusters.py", b.dense(points), kind, strconv.Itoa(k), fmt.Sprint(objective())).Seconds
		},
	})
}

func (b *bench) raceKMeans(points matrix.Dense, k int) {
	var found cluster.Clustering
	b.raceToObjective("`cluster.KMeans`", "kmeans", points, k,
		func() { found = must(cluster.KMeans(b.ctx, points, k, cluster.Options{})) },
		func() (mean float64) {
			distances := matrix.New(points.Rows, k)
			kernel.Block(distances, kernel.L2, points.RowViews(), found.Centres.RowViews(), nil, nil)
			for _, row := range distances.RowViews() {
				mean += float64(slices.Min(row)) / float64(points.Rows)
			}
			return mean
		})
}

func (b *bench) raceMixture(points matrix.Dense, k int) {
	var m cluster.FittedMixture
	b.raceToObjective("`cluster.FitMixture`", "mixture", points, k,
		func() { m = must(cluster.FitMixture(b.ctx, points, k, cluster.Options{})) },
		func() (mean float64) {
			constants, logs := make([]float64, k), make([]float64, k)
			for c, variances := range m.Variances.RowViews() {
				constants[c] = math.Log(float64(m.Weights[c]))
				for _, v := range variances {
					constants[c] -= math.Log(2*math.Pi*float64(v)) / 2
				}
			}
			for _, point := range points.RowViews() {
				for c := range logs {
					logs[c] = constants[c]
					for l, centre := range m.Means.Row(c) {
						logs[c] -= float64((point[l]-centre)*(point[l]-centre)/m.Variances.Row(c)[l]) / 2
					}
				}
				mean -= floats.LogSumExp(logs) / float64(points.Rows)
			}
			return mean
		})
}

// cutRaces clusters the fragments of Weizmann's clips, on the sparse graph that
// 'kinema summarize' makes and on the whole kernel. The peer gets the same affinities.
func cutRaces(b *bench) {
	rows := must(dataset.Load(b.path("weizmann", "split1.csv"), dataset.Options{})).Rows
	library := fragment.Library{Likeness: fragment.Action}
	for i, frames := range must(parallel.Map(b.ctx, matrix.Pick(rows, dataset.Shuffle(rows, 0)), b.framesOf)) {
		library.Add(i, frames)
	}
	b.raceCut("sparse", sparseGraph(library.Fragments[:100]), 2)
	b.raceCut("sparse", sparseGraph(library.Fragments), 5, 20)

	whole := must(kernel.Whole(b.ctx, fragment.Distance, fragment.Vectors(library.Fragments), nil))
	kernel.Exp(whole.Data, whole.Data, 1/kernel.Typical(kernel.Stored(whole)))
	for i, row := range whole.RowViews() {
		row[i] = 0 // the peer leaves these out
	}
	b.raceCut("dense", cluster.Graph{Weights: whole.RowViews()}, 5, 20)
}

func sparseGraph(fragments []fragment.Fragment) cluster.Graph {
	x := fragment.Vectors(fragments)
	search := fragment.Search{X: x, Mirror: true, Count: fragment.Neighbours}
	return fragment.Graph(fragments, search.Nearest(x, nil, fragment.Episodes(fragments)))
}

func (b *bench) raceCut(form string, g cluster.Graph, clusters ...int) {
	n := len(g.Weights)
	affinities := matrix.New(n, n)
	for i, row := range affinities.RowViews() {
		if g.To == nil {
			copy(row, g.Weights[i])
			continue
		}
		for k, j := range g.To[i] {
			row[j] = g.Weights[i][k]
		}
	}
	for _, k := range clusters {
		var p cluster.Partition
		b.race(race{
			work: "`cluster.NormalisedCut`", input: fmt.Sprintf("%s fragments, %s, %d clusters", thousands(n), form, k), peer: "scikit-learn",
			ours: func() cost { return timed(func() { p = must(cluster.NormalisedCut(b.ctx, g, k, cluster.Options{})) }) },
			theirs: func() float64 {
				peer := b.peer("spectral.py", b.array(affinities.Data, n, n), form, strconv.Itoa(k))
				if p.Cut > peer.Quality+1e-6 {
					panic(fmt.Errorf("our cut is %v, and the peer's is %v", p.Cut, peer.Quality))
				}
				return peer.Seconds
			},
		})
	}
}

func (b *bench) framesOf(r dataset.Row) (frames []fragment.Frame, err error) {
	for f, err := range fragment.Describe(recording.File{Path: r.Path}.Sightings(b.ctx, r.Range, false), false, nil) {
		if err != nil {
			return nil, err
		}
		frames = append(frames, f)
	}
	return frames, nil
}
