//go:build unix

package main

import (
	"math"
	"math/rand/v2"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

func init() { measure("speed/kernel", kernelSpeed) }

// kernelSpeed sums distances among random rows, about as many and as long as a J-HMDB split's word histograms.
func kernelSpeed(b *bench) {
	const rows, cols = 648, 19456
	random, x, z := rand.New(rand.NewPCG(1, 1)), matrix.New(rows, cols), matrix.New(rows, cols)
	for i := range x.Data {
		x.Data[i], z.Data[i] = random.Float32(), random.Float32()
	}
	file := b.array(x.Data, rows, cols)
	peers := map[kernel.Distance]string{
		kernel.L1:     "SciPy `pdist`",
		kernel.Chi2:   "scikit-learn",
		kernel.L2:     "OpenBLAS float32, from dot products",
		kernel.Linear: "OpenBLAS float32",
	}
	header("648 × 19,456", "our CPU s", "peer", "its CPU s", "ratio", "relative difference of means", "our CPU s with weights", "over plain")
	for _, d := range kernel.Distances {
		sums := matrix.New(rows, rows)
		run := func(z [][]float32) float64 {
			return median(7, func() cost { return timed(func() { kernel.Triangle(sums, d, x.RowViews(), z) }) }).cpu
		}
		weighted, plain, mean := run(z.RowViews()), run(nil), 0.0
		for _, sum := range sums.Data {
			mean += float64(sum) / (rows * rows)
		}
		peer := b.peer("distances.py", file, string(d))
		row("%s | %.3f | %s | %.3f | %.1f× | %.0e | %.3f | %.1f×",
			d, plain, peers[d], peer.Seconds, peer.Seconds/plain, math.Abs(mean/peer.Quality-1), weighted, weighted/plain)
	}
}
