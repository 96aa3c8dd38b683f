package cluster

import (
	"math"
	"math/bits"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// negligible is how far the logarithm of a posterior may lie below the largest before it
	// counts as zero: a factor of 10,000. A handful of Gaussians are left for each point.
	negligible = 9.21
	// settleEvery is how many points are summed in float32 before the sums move to float64.
	settleEvery = 8192
	// batchRows points are scored at a time, so that their scores stay in a second-level cache.
	batchRows = 96
	// markBits is how many scores one word of [simd.Leaders] marks.
	markBits = 64
)

// Moments holds each Gaussian's sums over points x of γ, γ·x and γ·x², where γ is its posterior.
// The sums depend on the order of the points, but not on how they were batched.
type Moments struct {
	// Counts holds the sums of γ.
	Counts []float64

	size    int          // of γ·x and γ·x² together
	recent  matrix.Dense // a row for each Gaussian: γ·x, then γ·x², and then padding
	settled []float64    // laid out as recent; nil until needed
	pending int          // the points in recent
}

// NewMoments returns sums of zero.
func NewMoments(gaussians, dimensions int) *Moments {
	return &Moments{Counts: make([]float64, gaussians), size: 2 * dimensions, recent: matrix.New(gaussians, simd.Whole(2*dimensions))}
}

// AddTo adds Gaussian k's sums of γ·x, and then those of γ·x², to sums.
func (m *Moments) AddTo(sums []float64, k int) {
	for l, v := range m.recent.Row(k)[:m.size] {
		sums[l] += float64(v)
	}
	if m.settled != nil {
		for l, v := range m.settled[k*m.recent.Cols:][:m.size] {
			sums[l] += v
		}
	}
}

// add takes one point, followed by its squares, and shares it among some Gaussians.
func (m *Moments) add(powers []float32, gaussians []int, posteriors []float32) {
	for i, k := range gaussians {
		m.Counts[k] += float64(posteriors[i])
	}
	simd.Scatter(m.recent.Data, gaussians, posteriors, powers)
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
}

// A Scorer shares points among the Gaussians of a mixture. It is for one goroutine at a time.
type Scorer struct {
	// densities maps a point and its squares to the logarithm of each Gaussian's weighted density.
	densities      simd.Map
	powers, scores matrix.Dense
	marks          []uint64
	// The likely Gaussians of a batch's points, and their odds against the likeliest. Those of point i end at ends[i].
	gaussians []int
	odds      []float32
	ends      [batchRows]int
	// bests holds the logarithm of each point's highest weighted density.
	bests [batchRows]float32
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
	return &Scorer{densities: simd.NewMap(weights.RowViews(), bias), powers: matrix.Dense{Cols: simd.Whole(2 * dimensions)}}
}

// Clone returns a scorer of the same mixture for another goroutine. It is much cheaper than [NewScorer].
func (s *Scorer) Clone() *Scorer {
	return &Scorer{densities: s.densities, powers: matrix.Dense{Cols: s.powers.Cols}}
}

// Add adds row i of points to the sums into(i). It passes over a row that holds NaN or infinity.
func (s *Scorer) Add(points matrix.Dense, into func(i int) *Moments) { s.share(points, into) }

// share is Add, and returns the points' log-likelihood.
func (s *Scorer) share(points matrix.Dense, into func(i int) *Moments) (likelihood float64) {
	const nearOverflow = 1e250
	product := 1.0 // of the points' total odds, which saves a logarithm for each
	for from := 0; from < points.Rows; from += batchRows {
		batch, start := points.Slice(from, min(from+batchRows, points.Rows)), 0
		s.score(batch)
		s.shortlist(batch.Rows)
		for i, end := range s.ends[:batch.Rows] {
			if start == end {
				continue
			}
			shares, total := s.odds[start:end], float32(0)
			for _, odds := range shares {
				total += odds
			}
			for k := range shares {
				shares[k] /= total
			}
			into(from+i).add(s.powers.Row(i), s.gaussians[start:end], shares)
			likelihood, start = likelihood+float64(s.bests[i]), end
			if product *= float64(total); product > nearOverflow {
				likelihood, product = likelihood+math.Log(product), 1
			}
		}
	}
	return likelihood + math.Log(product)
}

func (s *Scorer) score(batch matrix.Dense) {
	if s.marks == nil {
		width := s.densities.Width()
		s.powers, s.scores, s.marks = matrix.New(batchRows, s.powers.Cols), matrix.New(batchRows, width), make([]uint64, batchRows*width/markBits)
	}
	for i := range batch.Rows {
		x, powers := batch.Row(i), s.powers.Row(i)
		copy(powers, x)
		simd.Mul(powers[len(x):][:len(x)], x, x)
	}
	s.densities.Apply(s.scores.Data, s.powers.Data, batch.Rows, s.powers.Cols)
}

// shortlist finds the likely Gaussians of a scored batch. Each step takes every point before the
// next begins, so that the processor can work on several points at once.
func (s *Scorer) shortlist(points int) {
	words := s.scores.Cols / markBits
	for i := range points {
		s.bests[i] = simd.Leaders(s.marks[i*words:][:words], s.scores.Row(i), negligible)
	}
	gaussians, odds := s.gaussians[:0], s.odds[:0]
	for i, best := range s.bests[:points] {
		if scores := s.scores.Row(i); math.Abs(float64(best)) <= math.MaxFloat32 {
			for word, marks := range s.marks[i*words:][:words] {
				for ; marks != 0; marks &= marks - 1 {
					k := word*markBits + bits.TrailingZeros64(marks)
					gaussians, odds = append(gaussians, k), append(odds, scores[k]-best)
				}
			}
		}
		s.ends[i] = len(odds)
	}
	simd.Exp(odds, odds, 1)
	s.gaussians, s.odds = gaussians, odds
}
