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
	// roundings is how many starts of k-means turn the eigenvectors into clusters. The lowest cut wins.
	roundings = 10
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
// leading eigenvectors of D^−½ W D^−½, groups them by k-means on the unit sphere (Ng, Jordan and Weiss, NIPS 2001), and
// then moves single points while that lowers the cut. Time and memory are in proportion to the graph's size.
func NormalisedCut(ctx context.Context, g Graph, k int, o Options) (Partition, error) {
	if k < 1 || k > len(g.Weights) {
		return Partition{}, fmt.Errorf("%d points cannot form %d clusters", len(g.Weights), k)
	}
	degrees, err := g.degrees()
	if err != nil {
		return Partition{}, err
	}
	random := rand.New(rand.NewPCG(o.Seed, 1))
	points, converged, err := embed(ctx, g, degrees, k, random)
	if err != nil {
		return Partition{}, err
	}
	var best *division
	var tried [][]int
	for range roundings {
		c, err := KMeans(ctx, points, k, Options{Rounds: o.Rounds, Seed: random.Uint64()})
		if err != nil {
			return Partition{}, err
		}
		members := bySize(fill(c.Members, k), k)
		if slices.ContainsFunc(tried, func(other []int) bool { return slices.Equal(other, members) }) {
			continue
		}
		tried = append(tried, members)
		if d := divide(g, degrees, slices.Clone(members), k); best == nil || d.cut() < best.cut() {
			best = d
		}
	}
	for range o.rounds() {
		if ctx.Err() != nil || !best.improve() {
			break
		}
	}
	return Partition{Members: bySize(best.members, k), Centrality: best.centrality(), Cut: best.cut(), Converged: converged}, ctx.Err()
}

// embed returns a row of length 1 for each point, or of zeros for one that no eigenvector reaches.
func embed(ctx context.Context, g Graph, degrees []float64, k int, random *rand.Rand) (points matrix.Dense, converged bool, err error) {
	n := len(degrees)
	scale := make([]float32, n)
	for i, d := range degrees {
		if d > 0 {
			scale[i] = float32(1 / math.Sqrt(d))
		}
	}
	vectors, converged, err := leadingEigenvectors(func(vectors [][]float32) ([][]float32, error) {
		scaled := matrix.New(len(vectors), n)
		for i, v := range vectors {
			simd.Mul(scaled.Row(i), v, scale)
		}
		products, err := g.multiply(ctx, scaled.RowViews())
		for _, p := range products {
			simd.Mul(p, p, scale)
		}
		return products, err
	}, n, k, random)

	points = matrix.New(n, len(vectors))
	for i, point := range points.RowViews() {
		for c, v := range vectors {
			point[c] = v[i]
		}
		if l := length(point); l > 0 {
			simd.Affine(point, 1/l, point, 0)
		}
	}
	return points, converged, err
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

// A division is a graph's clusters, with the sums from which their cut follows.
type division struct {
	graph          Graph
	degrees        []float64
	members, sizes []int
	// within is the part of each cluster's volume that stays inside it.
	within, volumes []float64
}

func divide(g Graph, degrees []float64, members []int, k int) *division {
	d := &division{g, degrees, members, sizesOf(members, k), make([]float64, k), make([]float64, k)}
	ties := make([]float64, k)
	for i, c := range members {
		self := g.ties(ties, i, members)
		d.within[c] += ties[c] + self
		d.volumes[c] += degrees[i]
	}
	return d
}

// escape is one cluster's term of the cut. A cluster of points that have no affinities is wholly cut, so that none is sought.
func escape(within, volume float64) float64 {
	if volume <= 0 {
		return 1
	}
	return min(max(1-within/volume, 0), 1)
}

func (d *division) cut() (sum float64) {
	for c, volume := range d.volumes {
		sum += escape(d.within[c], volume)
	}
	return sum
}

// improve moves each point in turn to the cluster where the cut is lowest, and reports whether any moved.
func (d *division) improve() (moved bool) {
	ties := make([]float64, len(d.sizes))
	for i, from := range d.members {
		if d.sizes[from] == 1 {
			continue
		}
		self := d.graph.ties(ties, i, d.members)
		// after returns cluster c's sums once the point has joined it (+1) or left it (−1).
		after := func(c int, sign float64) (within, volume float64) {
			return d.within[c] + sign*(2*ties[c]+self), d.volumes[c] + sign*d.degrees[i]
		}
		change := func(c int, sign float64) float64 { return escape(after(c, sign)) - escape(d.within[c], d.volumes[c]) }
		to, lowest := from, -change(from, -1)-leastGain
		for c := range ties {
			if rise := change(c, +1); c != from && rise < lowest {
				to, lowest = c, rise
			}
		}
		if to != from {
			d.within[from], d.volumes[from] = after(from, -1)
			d.within[to], d.volumes[to] = after(to, +1)
			d.sizes[from]--
			d.sizes[to]++
			d.members[i], moved = to, true
		}
	}
	return moved
}

func (d *division) centrality() []float64 {
	ties, centrality := make([]float64, len(d.sizes)), make([]float64, len(d.members))
	for i, c := range d.members {
		d.graph.ties(ties, i, d.members)
		centrality[i] = ties[c]
	}
	return centrality
}
