package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// roundings is how many starts of k-means turn each embedding into clusters. The lowest cut wins.
	roundings = 5
	// leastGain is the fall in the cut for which a point moves. Less may be rounding, and could cycle.
	leastGain = 1e-12
)

// Partition is the result of [NormalisedCut].
type Partition struct {
	// Members holds each point's cluster. No cluster is empty, and they are numbered from the largest.
	Members []int
	// Centrality is the sum of each point's affinities to the rest of its cluster. With a kernel
	// for affinities, the point with the most is the nearest to the cluster's centre.
	Centrality []float64
	// Cut is the value that was minimised, from 0 to the number of clusters.
	Cut float64
	// Converged is whether the eigenvectors met their tolerance before the limit on rounds.
	Converged bool
}

// NormalisedCut divides a graph into k clusters that locally minimise
//
//	Σ_c cut(c, the rest) / volume(c)
//
// where a cluster's volume is the sum of its points' affinities (Shi and Malik, PAMI 2000). It embeds the points by the k
// leading eigenvectors of D^−½ W D^−½, groups them by k-means, and then moves single points while that
// lowers the cut. Time and memory are in proportion to the graph's size.
func NormalisedCut(ctx context.Context, g Graph, k int, o Options) (Partition, error) {
	if k < 1 || k > len(g.Weights) {
		return Partition{}, fmt.Errorf("%d points cannot form %d clusters", len(g.Weights), k)
	}
	degrees, err := g.degrees()
	if err != nil {
		return Partition{}, err
	}
	random := rand.New(rand.NewPCG(o.Seed, 1))
	embeddings, converged, err := embed(ctx, g, degrees, k, random)
	if err != nil {
		return Partition{}, err
	}
	var best []int
	d, lowest := newDivision(g, degrees, k), math.Inf(1)
	for _, points := range embeddings {
		for range roundings {
			c, err := KMeans(ctx, points, k, Options{Rounds: o.Rounds, Seed: random.Uint64()})
			if err != nil {
				return Partition{}, err
			}
			d.become(bySize(fill(c.Members, k), k))
			d.improve() // one pass gains enough to tell which start is best
			if cut := d.cut(); cut < lowest-leastGain {
				best, lowest = slices.Clone(d.members), cut
			}
		}
	}
	d.become(best)
	for range o.rounds() {
		if !d.improve() {
			break
		}
	}
	return Partition{Members: bySize(d.members, k), Centrality: d.centrality(), Cut: d.cut(), Converged: converged}, nil
}

// embed returns two sets of rows for the points. Shi and Malik's lie far out for a small, well separated
// cluster. Those of Ng, Jordan and Weiss (NIPS 2001) have length 1, and favour clusters of like size. Either can give the lower cut.
func embed(ctx context.Context, g Graph, degrees []float64, k int, random *rand.Rand) (embeddings [2]matrix.Dense, converged bool, err error) {
	n := len(degrees)
	scale := make([]float32, n)
	for i, d := range degrees {
		if d > 0 {
			scale[i] = float32(1 / math.Sqrt(d))
		}
	}
	vectors, converged, err := leadingEigenvectors(g.multiplier(ctx, scale), n, k, random)

	free, unit, most := matrix.New(n, len(vectors)), matrix.New(n, len(vectors)), cmp.Or(slices.Max(scale), 1)
	for i, point := range unit.RowViews() {
		for c, v := range vectors {
			point[c] = v[i]
		}
		simd.Affine(free.Row(i), scale[i]/most, point, 0)
		simd.Affine(point, 1/cmp.Or(length(point), 1), point, 0)
	}
	return [...]matrix.Dense{free, unit}, converged, err
}

func sizesOf(members []int, k int) []int {
	sizes := make([]int, k)
	for _, c := range members {
		sizes[c]++
	}
	return sizes
}

// fill gives each empty cluster a point of the largest.
func fill(members []int, k int) []int {
	for sizes := sizesOf(members, k); slices.Contains(sizes, 0); sizes = sizesOf(members, k) {
		members[slices.Index(members, slices.Index(sizes, slices.Max(sizes)))] = slices.Index(sizes, 0)
	}
	return members
}

// bySize returns the same clusters, numbered from the largest and then by their first points.
func bySize(members []int, k int) []int {
	sizes, order := sizesOf(members, k), make([]int, k)
	for c := range order {
		order[c] = c
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(sizes[b]-sizes[a], slices.Index(members, a)-slices.Index(members, b))
	})
	renumbered := make([]int, len(members))
	for i, c := range members {
		renumbered[i] = slices.Index(order, c)
	}
	return renumbered
}
