// Package cluster groups points without labels: vectors by k-means or a mixture of Gaussians, and a graph by the normalised cut.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// largest bounds the points' lengths, so that float32 holds their squared distances.
const largest = 1e15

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
	// Rounds is how many iterations ran, and Converged whether the last one looked at every point and moved none.
	Rounds    int
	Converged bool
}

// KMeans finds k centres that locally minimise the sum of squared distances from each row of points to its
// nearest centre: a k-means++ start, then Lloyd's iterations, which look again only at the points that may have moved.
// With fewer than k distinct points, some centres repeat.
func KMeans(ctx context.Context, points matrix.Dense, k int, o Options) (Clustering, error) {
	if k < 1 || points.Rows < 1 || points.Cols < 1 {
		return Clustering{}, errors.New("k-means needs at least one point and one centre")
	}
	rows, norms := points.RowViews(), make([]float32, points.Rows)
	for i, x := range rows {
		if norms[i] = simd.Dot(x, x); !(norms[i] <= largest*largest) {
			return Clustering{}, fmt.Errorf("k-means was given NaN, or a point further than %g from zero", largest)
		}
	}
	centres, err := scatter(ctx, rows, norms, k, rand.New(rand.NewPCG(o.Seed, 0)))
	if err != nil {
		return Clustering{}, err
	}
	l := newLloyd(rows, norms, centres)
	c := Clustering{Centres: centres, Members: l.members}
	for thorough := true; c.Rounds < o.rounds() && !c.Converged; c.Rounds++ {
		round := l.quickRound
		if thorough {
			round = l.thoroughRound
		}
		moved, err := round(ctx)
		if err != nil {
			return c, err
		}
		c.Converged, thorough = thorough && !moved, !moved
		if thorough || c.Rounds+1 == o.rounds() {
			l.settle()
		}
	}
	return c, nil
}
