package cluster

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// mostFresh is the most centres that are drawn between two passes over the points.
const mostFresh = 256

// scatter draws each centre with a chance in proportion to its squared distance from those before it: the
// k-means++ start of Arthur and Vassilvitskii (2007). A pass over the points for each centre would cost more
// than all the rest, so it draws by distances that are out of date, and keeps a draw with the chance that corrects for that.
func scatter(ctx context.Context, points [][]float32, norms []float32, k int, random *rand.Rand) (matrix.Dense, error) {
	var centres matrix.Dense
	centres.Append(points[random.IntN(len(points))])
	distances, running := slices.Repeat([]float32{math.MaxFloat32}, len(points)), make([]float64, len(points))
	found, gaps := make([]nearest, len(points)), make([]float32, mostFresh)
	for known := 0; centres.Rows < k; {
		if err := NewFinder(centres.Slice(known, centres.Rows)).rankAll(ctx, found, points); err != nil {
			return centres, err
		}
		known = centres.Rows
		total := 0.0
		for i, f := range found {
			distances[i] = min(distances[i], max(0, norms[i]-2*f.first))
			total += float64(distances[i])
			running[i] = total
		}
		// Once the draws have cost as much as a pass, it is time for another.
		var fresh [][]float32
		var freshNorms []float32
		for cost := 0; cost < len(points) && centres.Rows < k && len(fresh) < mostFresh; cost += 1 + len(fresh) {
			target := total * random.Float64()
			next := sort.Search(len(points)-1, func(i int) bool { return running[i] > target })
			simd.DotBlock(gaps, points[next:next+1], fresh, centres.Cols)
			least, near := distances[next]*random.Float32(), false
			for c, norm := range freshNorms {
				near = near || norm+norms[next]-2*gaps[c] <= least
			}
			if !near {
				centres.Append(points[next])
				fresh, freshNorms = append(fresh, points[next]), append(freshNorms, norms[next])
			}
		}
	}
	return centres, nil
}
