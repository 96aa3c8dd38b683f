package cluster_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

func cloud(n, dimensions int, seed uint64) matrix.Dense {
	random, points := rand.New(rand.NewPCG(seed, 1)), matrix.New(n, dimensions)
	for i := range points.Data {
		points.Data[i] = float32(random.NormFloat64() * random.Float64())
	}
	return points
}

func fitMixture(t *testing.T, points matrix.Dense, k, rounds int) cluster.FittedMixture {
	t.Helper()
	fit, err := cluster.FitMixture(t.Context(), points, k, cluster.Options{Rounds: rounds})
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

func logLikelihood(m cluster.Mixture, points matrix.Dense) (mean float64) {
	logs := make([]float64, len(m.Weights))
	for _, point := range points.RowViews() {
		for k := range logs {
			logs[k] = math.Log(float64(m.Weights[k]))
			for l, x := range point {
				d, variance := float64(x-m.Means.Row(k)[l]), float64(m.Variances.Row(k)[l])
				logs[k] -= (d*d/variance + math.Log(2*math.Pi*variance)) / 2
			}
		}
		mean += floats.LogSumExp(logs) / float64(points.Rows)
	}
	return mean
}

func TestLikelihoodIsTrueAndNeverFalls(t *testing.T) {
	for seed := range uint64(5) {
		points, k := cloud(1500, 3, seed), 2+20*int(seed)
		whole := fitMixture(t, points, k, 100)
		if !slices.IsSorted(whole.Likelihoods) || !whole.Converged || len(whole.Likelihoods) < 5 {
			t.Fatalf("%d Gaussians: converged %v, likelihoods %v", k, whole.Converged, whole.Likelihoods)
		}
		early := fitMixture(t, points, k, 3)
		if want := logLikelihood(early.Mixture, points); math.Abs(whole.Likelihoods[3]-want) > 2e-4 || early.Converged {
			t.Errorf("%d Gaussians: likelihood %v after three rounds, want %v", k, whole.Likelihoods[3], want)
		}
	}
}

func TestMixtureRecoversItsSource(t *testing.T) {
	random, points := rand.New(rand.NewPCG(1, 1)), matrix.New(20_000, 1)
	for i := range points.Data {
		if points.Data[i] = float32(-2 + random.NormFloat64()); i%4 == 0 {
			points.Data[i] = float32(2 + 0.5*random.NormFloat64())
		}
	}
	fit := fitMixture(t, points, 2, 0)
	k := matrix.Argmax(fit.Weights)
	got := []float32{fit.Weights[k], fit.Means.Data[k], fit.Variances.Data[k], fit.Means.Data[1-k], fit.Variances.Data[1-k]}
	if !slices.EqualFunc(got, []float64{0.75, -2, 1, 2, 0.25}, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 0.03 }) {
		t.Errorf("weight, then each mean and variance: %v", got)
	}
}

func TestMixtureOfSeveralSharesRepeats(t *testing.T) {
	points := cloud(20_000, 4, 1)
	first := fitMixture(t, points, 70, 3)
	if second := fitMixture(t, points, 70, 3); !slices.Equal(first.Variances.Data, second.Variances.Data) {
		t.Error("the variances differ")
	}
}

func TestFinderMatchesBruteForce(t *testing.T) {
	for _, k := range []int{1, 63, 65, 1100} {
		points, centres, member := cloud(200, 9, 1), cloud(k, 9, 2), make([]int, 200)
		cluster.NewFinder(centres).Nearest(member, points)
		for i, point := range points.RowViews() {
			distances := make([]float64, k)
			for c := range distances {
				for l, x := range point {
					d := float64(x - centres.Row(c)[l])
					distances[c] += d * d
				}
			}
			if want := floats.MinIdx(distances); member[i] != want {
				t.Fatalf("%d centres: point %d went to %d, want %d", k, i, member[i], want)
			}
		}
	}
}

func TestManyCentresAreDistinct(t *testing.T) {
	found, err := cluster.KMeans(t.Context(), cloud(400, 2, 1), 300, cluster.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if used := len(slices.Compact(slices.Sorted(slices.Values(found.Members)))); found.Centres.Rows != 300 || used != 300 {
		t.Errorf("%d centres, of which %d have points", found.Centres.Rows, used)
	}
}
