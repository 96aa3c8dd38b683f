// Package cluster groups points without labels: vectors by k-means or a mixture of Gaussians, and a graph by the normalised cut.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// drawnTogether is the fewest centres that a [Finder] handles at full speed.
	drawnTogether = 64
	// shareRows is how many points one core takes at a time. It is fixed, so that sums do not depend on the cores.
	shareRows = 64 * batchRows
	// largest bounds the points' values, so that float32 holds their squared distances.
	largest = 1e15
)

// Options configures [KMeans], [FitMixture] and [NormalisedCut].
type Options struct {
	// Rounds limits the iterations. Zero means 25.
	Rounds int
	// Seed chooses the starting centres.
	Seed uint64
}

func (o Options) rounds() int { return cmp.Or(o.Rounds, 25) }

// Clustering is the result of [KMeans].
type Clustering struct {
	Centres matrix.Dense
	// Members holds, for each point, the centre of whose mean it is a part.
	Members []int
	// Rounds is how many iterations ran, and Converged whether the last one moved no point.
	Rounds    int
	Converged bool
}

// KMeans finds k centres that locally minimise the sum of squared distances from each row
// of points to its nearest centre: a k-means++ start, then Lloyd's iterations.
// With fewer than k distinct points, some centres repeat.
func KMeans(ctx context.Context, points matrix.Dense, k int, o Options) (Clustering, error) {
	switch {
	case k < 1 || points.Rows < 1 || points.Cols < 1:
		return Clustering{}, errors.New("k-means needs at least one point and one centre")
	case slices.ContainsFunc(points.Data, func(v float32) bool { return !(v >= -largest && v <= largest) }):
		return Clustering{}, fmt.Errorf("k-means was given NaN, or a value beyond ±%g", largest)
	}
	centres, err := scatter(ctx, points, k, rand.New(rand.NewPCG(o.Seed, 0)))
	c := Clustering{Centres: centres, Members: make([]int, points.Rows)}
	if err != nil {
		return c, err
	}
	for ; c.Rounds < o.rounds() && !c.Converged; c.Rounds++ {
		before := slices.Clone(c.Members)
		if err := assign(ctx, c.Members, points, c.Centres); err != nil {
			return c, err
		}
		c.Converged = c.Rounds > 0 && slices.Equal(before, c.Members)
		average(c.Centres, points, c.Members)
	}
	return c, nil
}

// scatter draws each centre with a chance in proportion to its squared distance from those before it.
// Once there are drawnTogether centres it draws that many at a time, which saves as many passes over the points.
func scatter(ctx context.Context, points matrix.Dense, k int, random *rand.Rand) (matrix.Dense, error) {
	var centres matrix.Dense
	centres.Append(points.Row(random.IntN(points.Rows)))
	norms, distances := squaredNorms(points), slices.Repeat([]float32{math.MaxFloat32}, points.Rows)
	nearest, running := make([]int, points.Rows), make([]float64, points.Rows)
	for known := 0; centres.Rows < k; {
		fresh := centres.Slice(known, centres.Rows)
		known = centres.Rows
		if err := assign(ctx, nearest, points, fresh); err != nil {
			return centres, err
		}
		freshNorms, total := squaredNorms(fresh), 0.0
		for i, c := range nearest {
			distances[i] = min(distances[i], max(0, norms[i]+freshNorms[c]-2*simd.Dot(points.Row(i), fresh.Row(c))))
			total += float64(distances[i])
			running[i] = total
		}
		draws := 1
		if known >= drawnTogether {
			draws = min(drawnTogether, k-known)
		}
		drawn := map[int]bool{}
		for range draws {
			target := total * random.Float64()
			next := sort.Search(points.Rows-1, func(i int) bool { return running[i] > target })
			if !drawn[next] || total == 0 {
				centres.Append(points.Row(next))
			}
			drawn[next] = true
		}
	}
	return centres, nil
}

func squaredNorms(m matrix.Dense) []float32 {
	norms := make([]float32, m.Rows)
	for i := range norms {
		norms[i] = simd.Dot(m.Row(i), m.Row(i))
	}
	return norms
}

// assign records each point's nearest centre.
func assign(ctx context.Context, member []int, points, centres matrix.Dense) error {
	if centres.Rows == 1 {
		clear(member)
		return ctx.Err()
	}
	finder := NewFinder(centres)
	parts := shares(points)
	return parallel.For(ctx, len(parts), func(i int) error {
		finder.Nearest(member[i*shareRows:], parts[i])
		return nil
	})
}

// shares cuts points into parts of shareRows.
func shares(points matrix.Dense) (parts []matrix.Dense) {
	for from := 0; from < points.Rows; from += shareRows {
		parts = append(parts, points.Slice(from, min(from+shareRows, points.Rows)))
	}
	return parts
}

// average moves each centre that has members to their mean.
func average(centres, points matrix.Dense, member []int) {
	sums, counts := matrix.New(centres.Rows, centres.Cols), make([]int, centres.Rows)
	for i, c := range member {
		simd.Axpy(sums.Row(c), 1, points.Row(i))
		counts[c]++
	}
	for c, n := range counts {
		if n > 0 {
			simd.Affine(centres.Row(c), 1/float32(n), sums.Row(c), 0)
		}
	}
}
