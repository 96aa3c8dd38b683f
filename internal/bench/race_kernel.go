//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/dustin/go-humanize"

	"example.com/kinema/features/table"
	"example.com/kinema/internal/simd"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/pipelines/runner"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/stage"
)

func init() { enter("kernel", kernelRaces) }

var kernelPeers = map[kernel.Distance]string{
	kernel.L1: "SciPy", kernel.Chi2: "scikit-learn", kernel.L2: "NumPy float32", kernel.Linear: "NumPy float32",
}

// termOperations counts the arithmetic in each distance's term and its addition to the sum, with a maximum, an
// absolute value or a division as one each. Two weights add two. Only different pairs count, so a triangle is half a square.
// These are the definition's operations, of which a shortcut does fewer, and the peak is that of the multipliers
// alone. A share can therefore pass 100% on a CPU that has adders beside them.
var termOperations = map[kernel.Distance]int{kernel.Linear: 2, kernel.L2: 3, kernel.L1: 3, kernel.Chi2: 6}

// A kernelInput is random rows and their reliabilities, from 0 to 1.
type kernelInput struct {
	x, z matrix.Dense
	note string
	file func() string
}

func (b *bench) kernelRows(rows, cols int) kernelInput {
	random, in := rand.New(rand.NewPCG(1, 1)), kernelInput{x: matrix.New(rows, cols), z: matrix.New(rows, cols)}
	for i := range in.x.Data {
		in.x.Data[i], in.z.Data[i] = random.Float32(), random.Float32()
	}
	in.file = sync.OnceValue(func() string { return b.dense(in.x) })
	return in
}

func thousands(n int) string { return humanize.Comma(int64(n)) }

func shapeOf(m matrix.Dense) string { return thousands(m.Rows) + " × " + thousands(m.Cols) }

func kernelRaces(b *bench) {
	small, medium, large := b.kernelRows(100, 1003), b.kernelRows(1300, 3001), b.kernelRows(3000, 8000)
	tall := b.kernelRows(50_000, 37)
	for _, d := range kernel.Distances {
		b.raceInterfaces(d, small, "kernel.Triangle")
		b.raceQueries(d, tall)
		switch d {
		case kernel.L1:
			b.raceInterfaces(d, medium, "kernel.Triangle", "kernels.Compute")
			b.raceInterfaces(d, large, "kinema kernel")
		case kernel.Chi2: // whose peer would take over a minute on the large input
			b.raceInterfaces(d, medium, "kernel.Triangle", "kernels.Compute", "kinema kernel")
		default:
			b.raceInterfaces(d, medium, "kinema kernel")
			b.raceInterfaces(d, large, "kernel.Triangle", "kernels.Compute")
		}
		b.raceWeighted(d, medium)
	}
	offset := b.kernelRows(1301, 3101) // which no shortcut serves
	simd.Affine(offset.x.Data, 1, offset.x.Data, 20)
	offset.note = ", from 20 to 21"
	b.raceInterfaces(kernel.L1, offset, "kernel.Triangle")
	b.raceInterfaces(kernel.L1, small, "kernels.Compute", "kinema kernel")
}

// agrees returns the peer's time, and panics unless some values from all over its matrix have the same mean as ours.
func agrees(values matrix.Dense, peer peerResult) float64 {
	const samples = 37 // as in peers/distances.py
	var mean float64
	for k := range samples {
		mean += float64(values.Data[k*(len(values.Data)/samples)]) / samples
	}
	if !(math.Abs(mean/peer.Quality-1) < 2e-5) {
		panic(fmt.Errorf("our mean is %v, and the peer's is %v", mean, peer.Quality))
	}
	return peer.Seconds
}

// raceInterfaces sums among the rows. The peer's time is that of the sums alone, in memory, whatever we do besides.
func (b *bench) raceInterfaces(d kernel.Distance, in kernelInput, interfaces ...string) {
	n, out := in.x.Rows, filepath.Join(b.fresh(), "k.npy")
	var sums matrix.Dense
	gamma := 1 / float64(in.x.Cols)
	peer := sync.OnceValue(func() peerResult { return b.peer("distances.py", in.file(), string(d)) })
	ways := map[string]func() cost{
		"kernel.Triangle": func() cost {
			if sums.Data == nil {
				sums = matrix.New(n, n)
			}
			return timed(func() { kernel.Triangle(sums, d, in.x.RowViews(), nil) })
		},
		"kernels.Compute": func() cost { return b.computeBlocks(d, in.x, &sums) },
		"kinema kernel": func() cost {
			cache := b.fresh()
			defer func() { check(os.RemoveAll(cache)) }()
			args := []string{"kernel", in.file(), "--distance", string(d), "--cache", cache, "--out", out}
			if d != kernel.Linear {
				args = append(args, "--gamma", fmt.Sprint(gamma))
			}
			took := b.command(b.kinema, args...).cost
			sums = must(table.LoadMatrix(out))
			for i := 0; i < len(sums.Data) && d != kernel.Linear; i++ {
				sums.Data[i] = float32(-math.Log(float64(sums.Data[i])) / gamma)
			}
			return took
		},
	}
	for _, name := range interfaces {
		b.race(race{
			work: fmt.Sprintf("`%s`, %s", name, d), input: shapeOf(in.x) + in.note, ours: ways[name],
			peer: kernelPeers[d], theirs: func() float64 { return agrees(sums, peer()) },
			operations: float64(termOperations[d] * in.x.Cols * n * (n + 1) / 2),
		})
	}
}

// raceQueries compares 100 rows with many, as prediction does.
func (b *bench) raceQueries(d kernel.Distance, in kernelInput) {
	const queries = 100
	x, sums := in.x.RowViews(), matrix.New(queries, in.x.Rows)
	b.race(race{
		work: fmt.Sprintf("`kernel.Block`, %s", d), input: fmt.Sprint(queries, " against ", shapeOf(in.x)),
		ours: func() cost { return timed(func() { kernel.Block(sums, d, x[:queries], x, nil, nil) }) },
		peer: kernelPeers[d],
		theirs: func() float64 {
			return agrees(sums, b.peer("distances.py", in.file(), string(d), strconv.Itoa(queries)))
		},
		operations: float64(termOperations[d] * len(in.x.Data) * queries),
	})
}

// raceWeighted has no outside peer, so its ratio is the share of the plain kernel's speed that it keeps.
func (b *bench) raceWeighted(d kernel.Distance, in kernelInput) {
	n, operations := in.x.Rows, termOperations[d]+2
	if d == kernel.Linear {
		operations = termOperations[d] // the weights are multiplied into the rows
	}
	sums := matrix.New(n, n)
	run := func(z [][]float32) func() cost {
		return func() cost { return timed(func() { kernel.Triangle(sums, d, in.x.RowViews(), z) }) }
	}
	b.race(race{
		work: fmt.Sprintf("`kernel.Triangle`, %s with reliabilities", d), input: shapeOf(in.x), ours: run(in.z.RowViews()),
		peer: "ours without", theirs: func() float64 { return median(5, run(nil)).cpu },
		operations: float64(operations * in.x.Cols * n * (n + 1) / 2),
	})
}

// computeBlocks times a Beam job that fills an empty cache with the blocks of some rows that were just put there, and reading them back.
func (b *bench) computeBlocks(d kernel.Distance, x matrix.Dense, sums *matrix.Dense) cost {
	cache := b.fresh()
	defer func() { check(os.RemoveAll(cache)) }()
	defer store.Forget(cache)
	m := kernels.Matrix{Distance: d, X: must(kernels.PutRows(b.ctx, cache, x.RowViews(), nil))}
	return timed(func() {
		p, s := beam.NewPipelineWithRoot()
		stored := stage.Collect[kernels.Stored](s, cache, kernels.Compute(s, stage.Options{Cache: cache}, beam.CreateList(s, m.Blocks())))
		check(runner.Options{}.Run(b.ctx, p))
		must(stored(b.ctx))
		*sums = must(m.Whole(b.ctx, cache))
	})
}
