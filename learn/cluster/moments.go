package cluster

import (
	"math"
	"math/bits"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// negligible is how far the logarithm of a posterior may lie below the largest before it
	// counts as zero: a factor of 10,000. A handful of Gaussians are left for each point.
	negligible = 9.21
	// settleEvery is how many points are summed in float32 before the sums move to float64.
	settleEvery = 8192
)

// Moments holds each Gaussian's sums over points x of γ, γ·x and γ·x², where γ is its posterior.
// The sums depend on the order of the points, but not on how they were batched.
type Moments struct {
	// Counts holds the sums of γ.
	Counts []float64

	recent  matrix.Dense // a row for each Gaussian: γ·x, then γ·x²
	settled []float64    // laid out as recent; nil until needed
	pending int          // the points in recent
}

// NewMoments returns sums of zero.
func NewMoments(gaussians, dimensions int) *Moments {
	return &Moments{Counts: make([]float64, gaussians), recent: matrix.New(gaussians, 2*dimensions)}
}

// AddTo adds Gaussian k's sums of γ·x, and then those of γ·x², to sums.
func (m *Moments) AddTo(sums []float64, k int) {
	for l, v := range m.recent.Row(k) {
		sums[l] += float64(v)
	}
	if m.settled != nil {
		for l, v := range m.settled[k*m.recent.Cols:][:m.recent.Cols] {
			sums[l] += v
		}
	}
}

// add takes one point, followed by its squares, and shares it among some Gaussians in proportion to their odds.
func (m *Moments) add(powers []float32, gaussians []int, odds []float32) (totalOdds float32) {
	for _, o := range odds {
		totalOdds += o
	}
	for i, k := range gaussians {
		posterior := odds[i] / totalOdds
		m.Counts[k] += float64(posterior)
		simd.Axpy(m.recent.Row(k), posterior, powers)
	}
	if m.pending++; m.pending == settleEvery {
		if m.settled == nil {
			m.settled = make([]float64, len(m.recent.Data))
		}
		for i, v := range m.recent.Data {
			m.settled[i] += float64(v)
		}
		clear(m.recent.Data)
		m.pending = 0
	}
	return totalOdds
}

// A Scorer shares points among the Gaussians of a mixture. It is for one goroutine at a time.
type Scorer struct {
	// densities maps a point and its squares to the logarithm of each Gaussian's weighted density.
	densities      simd.Map
	powers, scores matrix.Dense
	marks          []uint64
	gaussians      []int
	odds           []float32
}

// NewScorer returns a scorer for a copy of m.
func NewScorer(m Mixture) *Scorer {
	dimensions := m.Means.Cols
	weights, bias := matrix.New(m.Means.Rows, 2*dimensions), make([]float32, m.Means.Rows)
	for k := range bias {
		row, constant := weights.Row(k), math.Log(float64(m.Weights[k]))
		for l, mean := range m.Means.Row(k) {
			variance := m.Variances.Row(k)[l]
			row[l], row[dimensions+l] = mean/variance, -0.5/variance
			constant -= (math.Log(2*math.Pi*float64(variance)) + float64(mean)*float64(row[l])) / 2
		}
		bias[k] = float32(constant)
	}
	return &Scorer{densities: simd.NewMap(weights.RowViews(), bias), powers: matrix.Dense{Cols: 2 * dimensions}}
}

// Clone returns a scorer of the same mixture for another goroutine. It is much cheaper than [NewScorer].
func (s *Scorer) Clone() *Scorer {
	return &Scorer{densities: s.densities, powers: matrix.Dense{Cols: s.powers.Cols}}
}

// Add adds row i of points to the sums into(i). It passes over a row that holds NaN or infinity.
func (s *Scorer) Add(points matrix.Dense, into func(i int) *Moments) {
	s.each(points, func(i int, _ float32) { into(i).add(s.powers.Row(i%batchRows), s.gaussians, s.odds) })
}

// each finds every point's likely Gaussians, and their odds against the likeliest,
// and then calls visit with the logarithm of the likeliest's weighted density.
func (s *Scorer) each(points matrix.Dense, visit func(i int, best float32)) {
	if s.marks == nil {
		width := s.densities.Width()
		s.powers, s.scores = matrix.New(batchRows, s.powers.Cols), matrix.New(batchRows, width)
		s.marks, s.odds = make([]uint64, width/markBits), slices.Grow(s.odds, width)
	}
	for from := 0; from < points.Rows; from += batchRows {
		rows := min(batchRows, points.Rows-from)
		for i := range rows {
			x, powers := points.Row(from+i), s.powers.Row(i)
			copy(powers, x)
			simd.Mul(powers[len(x):], x, x)
		}
		s.densities.Apply(s.scores.Data, s.powers.Data, rows, s.powers.Cols)
		for i := range rows {
			if best := s.shortlist(s.scores.Row(i)); math.Abs(float64(best)) <= math.MaxFloat32 {
				visit(from+i, best)
			}
		}
	}
}

func (s *Scorer) shortlist(scores []float32) (best float32) {
	best = simd.Leaders(s.marks, scores, negligible)
	s.gaussians, s.odds = s.gaussians[:0], s.odds[:0]
	for word, marks := range s.marks {
		for ; marks != 0; marks &= marks - 1 {
			k := word*markBits + bits.TrailingZeros64(marks)
			s.gaussians, s.odds = append(s.gaussians, k), append(s.odds, scores[k]-best)
		}
	}
	simd.Exp(s.odds, s.odds, 1)
	return best
}
