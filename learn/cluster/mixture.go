package cluster

import (
	"context"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/matrix"
)

const (
	// startRounds of k-means place the Gaussians well enough to begin.
	startRounds = 5
	// enoughGain is the rise in mean log-likelihood, for each dimension, below which EM stops.
	enoughGain = 1e-4
	// varianceFloor is the least share of a dimension's whole variance that a Gaussian keeps,
	// so that none collapses on to repeated points.
	varianceFloor = 0.01
	// flatShare of the dimensions' mean square stands in for the variance of one that has less.
	// Below that, float32 scores would be mostly rounding.
	flatShare = 1e-3
	// leastVariance applies when every point is zero.
	leastVariance = 1e-12
	// shareRows is how many points one core takes at a time. It is fixed, so that sums do not depend on the cores.
	shareRows = 64 * batchRows
	// leastCount keeps the weight of a Gaussian with no points above zero.
	leastCount = 1e-3
)

// Mixture is a mixture of Gaussians with diagonal covariances, one to a row.
type Mixture struct {
	Weights          []float32
	Means, Variances matrix.Dense
}

// FittedMixture is the result of [FitMixture].
type FittedMixture struct {
	Mixture
	// Likelihoods holds the points' mean log-likelihood as each round began.
	Likelihoods []float64
	// Converged is whether it had stopped rising before the limit on rounds.
	Converged bool
}

// FitMixture locally maximises Σ_i log Σ_k w_k·N(x_i; μ_k, diag σ²_k) over k Gaussians, subject to a floor
// under the variances, by expectation maximisation from a k-means start. Points should be roughly centred.
func FitMixture(ctx context.Context, points matrix.Dense, k int, o Options) (FittedMixture, error) {
	start, err := KMeans(ctx, points, k, Options{Rounds: startRounds, Seed: o.Seed})
	if err != nil {
		return FittedMixture{}, err
	}
	fit := FittedMixture{Mixture: Mixture{Weights: make([]float32, k), Means: start.Centres, Variances: matrix.New(k, points.Cols)}}
	sums := newTotals(k, points.Cols)
	for i, member := range start.Members {
		sums.counts[member]++
		for l, x := range points.Row(i) {
			sums.powers[member][l] += float64(x)
			sums.powers[member][points.Cols+l] += float64(x) * float64(x)
		}
	}
	floors := sums.floors(points.Rows)
	fit.maximise(sums, floors)
	for round := 0; round < o.rounds() && !fit.Converged; round++ {
		if sums, err = expect(ctx, fit.Mixture, points); err != nil {
			return fit, err
		}
		likelihood := sums.likelihood / float64(points.Rows)
		fit.Converged = round > 0 && likelihood-fit.Likelihoods[round-1] < enoughGain*float64(points.Cols)
		fit.Likelihoods = append(fit.Likelihoods, likelihood)
		fit.maximise(sums, floors)
	}
	return fit, nil
}

// totals is the [Moments] of all the points, and their log-likelihood.
type totals struct {
	counts     []float64
	powers     [][]float64
	likelihood float64
}

func newTotals(gaussians, dimensions int) totals {
	t := totals{counts: make([]float64, gaussians), powers: make([][]float64, gaussians)}
	for k := range t.powers {
		t.powers[k] = make([]float64, 2*dimensions)
	}
	return t
}

// floors returns the least variance allowed in each dimension.
func (t totals) floors(points int) []float64 {
	dimensions := len(t.powers[0]) / 2
	floors, meanSquare := make([]float64, dimensions), 0.0
	for l := range floors {
		var mean, square float64
		for _, sums := range t.powers {
			mean += sums[l] / float64(points)
			square += sums[dimensions+l] / float64(points)
		}
		floors[l] = square - mean*mean
		meanSquare += square / float64(dimensions)
	}
	for l, variance := range floors {
		floors[l] = max(varianceFloor*max(variance, flatShare*meanSquare), leastVariance)
	}
	return floors
}

func expect(ctx context.Context, m Mixture, points matrix.Dense) (totals, error) {
	type part struct {
		*Moments
		likelihood float64
	}
	shared, all := NewScorer(m), newTotals(m.Means.Rows, points.Cols)
	err := parallel.InOrder(ctx, points.Bands(shareRows), func(share matrix.Dense) (part, error) {
		p := part{Moments: NewMoments(m.Means.Rows, points.Cols)}
		p.likelihood = shared.Clone().share(share, func(int) *Moments { return p.Moments })
		return p, nil
	}, func(p part) error {
		all.likelihood += p.likelihood
		for k, count := range p.Counts {
			all.counts[k] += count
			p.AddTo(all.powers[k], k)
		}
		return nil
	})
	return all, err
}

// maximise sets the parameters that best explain the sums. A Gaussian with no points keeps its mean.
func (m *Mixture) maximise(t totals, floors []float64) {
	var points float64
	for _, count := range t.counts {
		points += max(count, leastCount)
	}
	for k, count := range t.counts {
		m.Weights[k] = float32(max(count, leastCount) / points)
		means, variances := m.Means.Row(k), m.Variances.Row(k)
		for l, floor := range floors {
			variance := float64(variances[l])
			if count > leastCount {
				mean := t.powers[k][l] / count
				means[l], variance = float32(mean), t.powers[k][len(floors)+l]/count-mean*mean
			}
			variances[l] = float32(max(variance, floor))
		}
	}
}
