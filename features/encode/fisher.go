package encode

import (
	"math"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

// fisherTally makes the improved Fisher vector of Perronnin, Sánchez and Mensink (ECCV 2010).
// For a Gaussian with weight w, mean μ and deviation σ, and points x with posteriors γ, it holds
//
//	Σ γ·(x−μ)/σ / √w   and then   Σ γ·((x−μ)²/σ² − 1) / √(2w),
//
// each value replaced by its signed square root. All Gaussians' values have length 1, and are followed by
//
//	occupancyWeight · (√(mean γ) − √w)
//
// for each Gaussian. The usual vector leaves that term out, and is then blind to a class that has
// Gaussians to itself, as happens with few or very distinct classes: its deviations from them sum to zero.
type fisherTally struct {
	*channel
	scorer *cluster.Scorer
	cells  []*cluster.Moments
	merged []float64 // laid out as in [Sums]; nil until needed
}

const occupancyWeight = 0.5

func newFisherTally(c *channel, scorer *cluster.Scorer) *fisherTally {
	t := &fisherTally{channel: c, scorer: scorer, cells: make([]*cluster.Moments, c.grid.cells())}
	for i := range t.cells {
		t.cells[i] = cluster.NewMoments(c.book.Centres.Rows, c.book.Centres.Cols)
	}
	return t
}

func (t *fisherTally) add(points matrix.Dense, cells []int) {
	t.scorer.Add(points, func(i int) *cluster.Moments { return t.cells[cells[i]] })
}

// write gives every region the same length.
func (t *fisherTally) write(dst []float32, weight float64) {
	gaussians, size := t.book.Centres.Rows, 2*t.book.Centres.Cols
	sums := make([]float64, size)
	for r, cells := range t.regions {
		region := dst[r*gaussians*(size+1):][:gaussians*(size+1)]
		moments, occupancy, total := region[:gaussians*size], region[gaussians*size:], 0.0
		for k := range gaussians {
			count := 0.0
			clear(sums)
			for _, cell := range cells {
				count += t.addTo(sums, cell, k)
			}
			if count > 0 {
				t.gradient(moments[k*size:][:size], k, count, sums)
			}
			occupancy[k], total = float32(count), total+count
		}
		if total == 0 {
			continue
		}
		setLength(moments, 1)
		for k, count := range occupancy {
			occupancy[k] = occupancyWeight * (signedRoot(float64(count)/total) - signedRoot(float64(t.book.Weights.Data[k])))
		}
		setLength(region, 1)
	}
	setLength(dst, weight)
}

// gradient sets Gaussian k's part from its sums of γ, and of γ·x and γ·x².
func (t *fisherTally) gradient(dst []float32, k int, count float64, sums []float64) {
	means, variances := t.book.Centres.Row(k), t.book.Variances.Row(k)
	scale := 1 / math.Sqrt(float64(t.book.Weights.Data[k]))
	for l := range means {
		mean, precision := float64(means[l]), 1/float64(variances[l])
		first := sums[l] - mean*count
		second := sums[len(means)+l] - mean*(sums[l]+first)
		dst[l] = signedRoot(scale * first * math.Sqrt(precision))
		dst[len(means)+l] = signedRoot(scale / math.Sqrt2 * (second*precision - count))
	}
	if t.plan.Intra {
		// A Gaussian that has had less than one point gets a length to match.
		setLength(dst, math.Sqrt(min(count, 1)))
	}
}

func signedRoot(v float64) float32 { return float32(math.Copysign(math.Sqrt(math.Abs(v)), v)) }

// setLength scales v to a Euclidean length. A vector that has none, or overflows, becomes zero.
func setLength(v []float32, length float64) {
	squared := float64(simd.Dot(v, v))
	if !(squared > 0 && squared <= math.MaxFloat32) {
		clear(v)
		return
	}
	simd.Affine(v, float32(length/math.Sqrt(squared)), v, 0)
}
