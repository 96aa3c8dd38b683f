//go:build unix

package main

import (
	"fmt"
	"image"
	"math/rand/v2"
	"strconv"

	"example.com/kinema/features/table"
	"example.com/kinema/learn/hcrf"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/learn/parts"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/segment"
)

func init() {
	enter("pska", adaptationRaces)
	enter("root", rootRaces)
	enter("parts", partRaces)
	enter("latent", latentRaces)
	enter("scores", scoreRaces)
	enter("table", tableRaces)
}

// solo is a race of work in this process that has no peer.
func (b *bench) solo(work, input string, f func()) {
	b.race(race{work: work, input: input, ours: func() cost { return timed(f) }})
}

func adaptationRaces(b *bench) {
	for _, shape := range []blobs{{100, 37, 2, 0}, {1000, 301, 3, 0}} {
		train, _ := shape.draw(0)
		x := train.x.RowViews()
		b.solo("`pska`, margin", shape.String(), func() {
			p := &pska.Problem{X: x, Sums: kernel.Stored(must(kernel.Whole(b.ctx, kernel.L1, x, nil))), Classes: train.y, Count: shape.classes}
			must(pska.Train(b.ctx, p, pska.Options{}))
		})
	}
	for _, shape := range []blobs{{100, 37, 2, 0}, {50_000, 37, 2, 0}} {
		train, _ := shape.draw(0)
		b.solo("`pska`, neighbours", fmt.Sprintf("%d × %d", shape.rows, shape.cols), func() {
			must(pska.FitNeighbours(b.ctx, kernel.L1, train.x.RowViews(), pska.NeighbourOptions{}))
		})
	}
}

// rootRaces train with no hidden part. Each peer runs at the loosest tolerance that reaches our objective.
func rootRaces(b *bench) {
	for _, shape := range []blobs{{100, 301, 2, 0}, {3000, 2001, 10, 0}, {5000, 301, 100, 0}} {
		train, _ := shape.draw(0)
		examples, first := make([]mmhcrf.Example, shape.rows), mmhcrf.Weights{Root: matrix.New(shape.classes, shape.cols)}
		for i, row := range train.x.RowViews() {
			examples[i] = mmhcrf.Example{Root: [][]float32{row}, Class: train.y[i]}
		}
		o := mmhcrf.Options{Cost: 1 / float64(shape.cols)} // as 1 is for rows of unit length
		enter := func(work, peer, script string, solve func() mmhcrf.Report) {
			var end mmhcrf.Report
			b.race(race{work: work, input: shape.String(), peer: peer, ours: func() cost { return timed(func() { end = solve() }) }, theirs: func() float64 {
				x, y := b.array(train.x.Data, shape.rows, shape.cols), b.array(train.labels(), shape.rows)
				return b.peer(script, x, y, fmt.Sprint(o.Cost), fmt.Sprint(end.Outer[len(end.Outer)-1].Objective)).Seconds
			}})
		}
		enter("`mmhcrf`, root filter", "LIBLINEAR", "crammer_singer.py", func() mmhcrf.Report { return must(mmhcrf.Train(b.ctx, examples, first, o)).Report })
		enter("`hcrf`, root filter", "scikit-learn", "logistic.py", func() mmhcrf.Report { return must(hcrf.Train(b.ctx, examples, first, o)).Report })
	}
}

// uniform returns values from low to low + 1.
func uniform(rows, cols int, low float32) matrix.Dense {
	m, random := matrix.New(rows, cols), rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	for i := range m.Data {
		m.Data[i] = low + random.Float32()
	}
	return m
}

func partRaces(b *bench) {
	for _, size := range []struct{ frames, classes int }{{100, 2}, {200, 100}} {
		m := &parts.Model{Height: 21, Width: 15, Channels: 4, Classes: size.classes, Labels: 10, Patches: 10, Side: 5, Bin: 4, Soft: 1, Appearance: 1, Indicator: 1}
		values := m.Height * m.Width * m.Channels
		images, root, weights := uniform(size.frames, values, 0), uniform(m.Classes, values, -0.5), uniform(1, m.Size(), -0.5).Data
		frames, input := make([]*parts.Frame, size.frames), fmt.Sprintf("%d frames, %d classes", size.frames, size.classes)
		propose := func() {
			proposer := m.Proposer(root)
			for i := range frames {
				frames[i] = proposer.Propose(images.Row(i))
			}
		}
		propose()
		every := func(infer func(f *parts.Frame, y int)) func() {
			return func() {
				for at := range size.frames * m.Classes {
					infer(frames[at/m.Classes], at%m.Classes)
				}
			}
		}
		b.solo("`parts`, patches", input, propose)
		b.solo("`parts`, best labels", input, every(func(f *parts.Frame, y int) { f.Argmax(weights, y) }))
		b.solo("`parts`, sum over labels", input, every(func(f *parts.Frame, y int) { f.LogSum(weights, y) }))
	}
}

func latentRaces(b *bench) {
	for _, side := range []int{31, 310} {
		grid, input := latent.Grid(side, side), fmt.Sprintf("%d × %d cells", side, side)
		gains, penalties := uniform(side, side, -0.5), uniform(1, len(grid), 0)
		b.solo("`latent`, graph cut", input, func() { grid.Cut(gains.Data, penalties.Data) })

		tree, features := latent.Tree{0, 0, 0, 1, 1, 2, 2}, uniform(side*side, 31, -0.5)
		c := must(latent.NewConstellation(features, side, tree, make([]image.Point, len(tree))))
		weights := uniform(1, c.Size(1), 0).Data
		b.solo("`latent`, placing 7 parts", input, func() { c.Argmax(weights, 0) })

		scores := uniform(side, 2*side, 0)
		b.solo("`latent`, matching", fmt.Sprintf("%d × %d", scores.Rows, scores.Cols), func() { latent.Match(scores) })
	}
}

func scoreRaces(b *bench) {
	for _, size := range []struct{ rows, classes int }{{100, 2}, {50_000, 100}} {
		scores, input := uniform(size.rows, size.classes, 0), fmt.Sprintf("%d rows, %d classes", size.rows, size.classes)
		truth, predicted, groups := make([]int, size.rows), make([]int, size.rows), make([]string, size.rows)
		for i, row := range scores.RowViews() {
			truth[i], groups[i] = i/50%size.classes, strconv.Itoa(i)
			row[truth[i]] += 0.7
			predicted[i] = matrix.Argmax(row)
		}
		b.solo("`metrics`, with intervals", input, func() {
			rows := scores.RowViews()
			metrics.NewBootstrap(groups, 1).Summary(metrics.Summarise(size.classes, truth, predicted, rows), truth, predicted, rows)
		})
		b.solo("`segment`, smoothing", input, func() {
			const rate = 25
			smoother := segment.Smoother{Penalty: 0.2, MinDuration: 0.5}
			for i, row := range scores.RowViews() {
				smoother.Add(segment.Step{Start: float64(i) / rate, End: float64(i+1) / rate, Scores: row})
			}
			smoother.Close()
		})
	}
}

func tableRaces(b *bench) {
	for _, shape := range []blobs{{100, 37, 2, 0}, {50_000, 37, 100, 0}} {
		rows, _ := shape.draw(0)
		for _, format := range []struct{ name, peer, file string }{
			{"LIBSVM text", "scikit-learn", b.text(rows, false)}, {"CSV", "NumPy", b.text(rows, true)}, {".npz", "NumPy", b.table(rows.x, rows.labels())},
		} {
			var t *table.Table
			b.race(race{work: "`table`, " + format.name, input: fmt.Sprintf("%d × %d", shape.rows, shape.cols), peer: format.peer, ours: func() cost {
				return timed(func() { t = must(table.Load(format.file)) })
			}, theirs: func() float64 {
				return b.peer("read_table.py", format.name, format.file, b.dense(t.X)).Seconds
			}})
		}
	}
}
