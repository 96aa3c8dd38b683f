//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strconv"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/fragment"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/pipelines"
)

func init() {
	measure("speed/ncut", cutSpeed)
	measure("speed/summarize", summarySpeed)
}

// cutSpeed clusters 3,000 fragments of J-HMDB, as many as the paper has in a class, on the
// sparse graph that 'kinema summarize' makes and on the whole kernel. The peer gets the same affinities.
func cutSpeed(b *bench) {
	const n = 3000
	rows, _ := must(dataset.Load(b.path("jhmdb", "split1.csv"), dataset.Options{})).Split()
	library := fragment.Library{Likeness: fragment.Action}
	for first, order := 0, dataset.Shuffle(rows, 0); len(library.Fragments) < n; first += 20 {
		for i, frames := range must(parallel.Map(b.ctx, matrix.Pick(rows, order[first:first+20]), b.framesOf)) {
			library.Add(first+i, frames)
		}
	}
	fragments := library.Fragments[:n]
	x := fragment.Vectors(fragments)

	search := fragment.Search{X: x, Mirror: true, Count: fragment.Neighbours}
	sparse, scattered := fragment.Graph(fragments, search.Nearest(x, nil, fragment.Episodes(fragments))), matrix.New(n, n)
	for i, to := range sparse.To {
		for k, j := range to {
			scattered.Row(i)[j] = sparse.Weights[i][k]
		}
	}
	whole := must(kernel.Whole(b.ctx, fragment.Distance, x, nil))
	kernel.Exp(whole.Data, whole.Data, 1/kernel.Typical(kernel.Stored(whole)))
	for i := range n {
		whole.Row(i)[i] = 0 // the peer leaves these out
	}

	header("affinities", "clusters", "our CPU s", "our cut", "scikit-learn's solver", "its CPU s", "its cut", "ratio")
	for _, g := range []struct {
		form, file string
		cluster.Graph
	}{{"sparse", b.array(scattered.Data, n, n), sparse}, {"dense", b.array(whole.Data, n, n), cluster.Graph{Weights: whole.RowViews()}}} {
		for _, k := range []int{pipelines.DefaultClusters, 20} {
			var p cluster.Partition
			ours := median(5, func() cost {
				return timed(func() { p = must(cluster.NormalisedCut(b.ctx, g.Graph, k, cluster.Options{})) })
			})
			for _, solver := range []string{"arpack", "lobpcg"} {
				peer := b.peer("spectral.py", g.file, g.form, solver, strconv.Itoa(k))
				row("%s | %d | %.3f | %.4f | %s | %.3f | %.4f | %.1f×", g.form, k, ours.cpu, p.Cut, solver, peer.Seconds, peer.Quality, peer.Seconds/ours.cpu)
			}
		}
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
