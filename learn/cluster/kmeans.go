// Package cluster groups vectors without labels.
package cluster

import (
	"context"
	"errors"
	"math/rand/v2"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Options configures [KMeans].
type Options struct {
	// Rounds limits Lloyd's iterations. Zero means 25.
	Rounds int
	// Seed chooses the starting centres.
	Seed uint64
}

// Clustering is the result of [KMeans].
type Clustering struct {
	Centres matrix.Dense
	// Rounds is how many iterations ran, and Converged whether the last one moved no point.
	Rounds    int
	Converged bool
}

// KMeans finds k centres that locally minimise the sum of squared distances from each row
// of points to its nearest centre: a k-means++ start, then Lloyd's iterations.
// With fewer than k distinct points, some centres repeat.
func KMeans(ctx context.Context, points matrix.Dense, k int, o Options) (Clustering, error) {
	switch {
	case k < 1 || points.Rows < 1:
		return Clustering{}, errors.New("k-means needs at least one point and one centre")
	case !matrix.Finite(points.Data):
		return Clustering{}, errors.New("k-means was given NaN or infinity")
	case o.Rounds == 0:
		o.Rounds = 25
	}
	c := Clustering{Centres: scatter(points, k, rand.New(rand.NewPCG(o.Seed, 0)))}
	member := make([]int, points.Rows)
	for ; c.Rounds < o.Rounds && !c.Converged; c.Rounds++ {
		if err := ctx.Err(); err != nil {
			return c, err
		}
		c.Converged = !assign(member, points, c.Centres) && c.Rounds > 0
		average(c.Centres, points, member)
	}
	return c, nil
}

// scatter draws each centre with a chance in proportion to its squared distance from those before it.
func scatter(points matrix.Dense, k int, random *rand.Rand) matrix.Dense {
	var centres matrix.Dense
	norms, distances := squaredNorms(points), make([]float32, points.Rows)
	for next := random.IntN(points.Rows); centres.Rows < k; {
		centres.Append(points.Row(next))
		var total float64
		for i := range distances {
			d := max(0, norms[i]+norms[next]-2*simd.Dot(points.Row(i), points.Row(next)))
			if centres.Rows == 1 || d < distances[i] {
				distances[i] = d
			}
			total += float64(distances[i])
		}
		left := total * random.Float64()
		for next = range distances {
			if left -= float64(distances[next]); left < 0 {
				break
			}
		}
	}
	return centres
}

func squaredNorms(m matrix.Dense) []float32 {
	norms := make([]float32, m.Rows)
	for i := range norms {
		norms[i] = simd.Dot(m.Row(i), m.Row(i))
	}
	return norms
}

// assign records each point's nearest centre and reports whether any changed.
func assign(member []int, points, centres matrix.Dense) (changed bool) {
	const batch = 64
	norms, rows := squaredNorms(centres), centres.RowViews()
	dots := matrix.New(batch, centres.Rows)
	for from := 0; from < points.Rows; from += batch {
		some := points.Slice(from, min(from+batch, points.Rows))
		simd.DotBlock(dots.Data, some.RowViews(), rows, points.Cols)
		for i := range some.Rows {
			simd.Axpy(dots.Row(i), -0.5, norms)
			nearest := matrix.Argmax(dots.Row(i))
			changed = changed || nearest != member[from+i]
			member[from+i] = nearest
		}
	}
	return changed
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
