package metrics

import (
	"math/rand/v2"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// resamples leaves an interval's width about 2% uncertain.
	resamples = 1000
	// maxBundles bounds the work. More groups than this are dealt at random into this many
	// bundles, which are as independent as the groups, and leave the width 3% uncertain.
	maxBundles = 512
)

// Bootstrap finds how uncertain a figure is, by drawing whole groups of rows again with replacement.
// Rows of one group, such as a person's clips, tend to be right or wrong together.
type Bootstrap struct {
	// draws has a row for each bundle of groups: how often it is in each resample.
	draws   matrix.Dense
	bundles []int // each row's
	groups  int
	// evenGroups is the number of equal groups that would tell as much as these do (Kish, 1965).
	evenGroups float64
}

// NewBootstrap resamples rows, given each one's group. The intervals do not depend on the rows' order.
func NewBootstrap(groups []string, seed uint64) *Bootstrap {
	names := slices.Compact(slices.Sorted(slices.Values(groups)))
	random := rand.New(rand.NewPCG(seed, 0))
	b := &Bootstrap{draws: matrix.New(min(len(names), maxBundles), resamples), bundles: make([]int, len(groups)), groups: len(names)}
	dealt, sizes := random.Perm(len(names)), make([]float64, len(names))
	var squares float64
	for i, name := range groups {
		g, _ := slices.BinarySearch(names, name)
		b.bundles[i], squares = dealt[g]%maxBundles, squares+2*sizes[g]+1
		sizes[g]++
	}
	b.evenGroups = float64(len(groups)) * float64(len(groups)) / max(squares, 1)
	for r := range resamples {
		for range b.draws.Rows {
			b.draws.Row(random.IntN(b.draws.Rows))[r]++
		}
	}
	return b
}

// Groups returns the number of groups. With fewer than two, every interval is 0 to 1.
func (b *Bootstrap) Groups() int { return b.groups }

// add counts a row, some number of times, in each resample.
func (b *Bootstrap) add(counts []float32, row int, times float32) {
	simd.Axpy(counts, times, b.draws.Row(b.bundles[row]))
}

// Share returns the interval of a figure that is the sum of each row's hits over the sum of its trials, such as frames.
func (b *Bootstrap) Share(hits, trials []float64) Interval {
	bundleHits, bundleTrials := make([]float64, b.draws.Rows), make([]float64, b.draws.Rows)
	var allHits, allTrials float64
	for i, bundle := range b.bundles {
		bundleHits[bundle], bundleTrials[bundle] = bundleHits[bundle]+hits[i], bundleTrials[bundle]+trials[i]
		allHits, allTrials = allHits+hits[i], allTrials+trials[i]
	}
	shares := newRatios()
	for bundle, draws := range b.draws.RowViews() {
		for r, times := range draws {
			shares.above[r] += float64(times) * bundleHits[bundle]
			shares.below[r] += float64(times) * bundleTrials[bundle]
		}
	}
	return b.interval(allHits/allTrials, shares, float64(len(hits)))
}

// Summary returns the intervals of the figures s, which [Summarise] gave for the other arguments.
func (b *Bootstrap) Summary(s Summary, truth, predicted []int, scores [][]float32) (accuracy, meanClassAccuracy, meanAveragePrecision Interval) {
	members, hits := make([][]int, len(s.PerClass)), make([]float64, len(truth))
	for i, class := range truth {
		if members[class] = append(members[class], i); predicted[i] == class {
			hits[i] = 1
		}
	}
	recalls, precisions := newRatios(), newRatios()
	var present, rarity float64
	for class, rows := range members {
		if len(rows) == 0 {
			continue
		}
		present, rarity = present+1, rarity+1/float64(len(rows))
		count, correct := make([]float32, resamples), make([]float32, resamples)
		for _, i := range rows {
			b.add(count, i, 1)
			b.add(correct, i, float32(hits[i]))
		}
		areas := b.sumPrecisions(rank(class, truth, predicted, scores))
		for r, n := range count {
			if n > 0 { // as in Summarise, a mean runs over the classes that have rows
				recalls.add(r, float64(correct[r])/float64(n))
				precisions.add(r, areas[r]/float64(n))
			}
		}
	}
	// A mean over classes is as uncertain as its rarest classes make it.
	evenRows := present * present / rarity
	return b.Share(hits, slices.Repeat([]float64{1}, len(hits))),
		b.interval(s.MeanClassAccuracy, recalls, evenRows), b.interval(s.MeanAveragePrecision, precisions, evenRows)
}

// sumPrecisions returns, for each resample, the sum of the precisions at which a ranking's positives are retrieved.
// All resamples go down the ranking together, so that it is sorted once.
func (b *Bootstrap) sumPrecisions(ranking []candidate) []float64 {
	sums := make([]float64, resamples)
	retrieved, found, gained := make([]float32, resamples), make([]float32, resamples), make([]float32, resamples)
	gaining := false
	for i, c := range ranking {
		if b.add(retrieved, int(c.row), 1); c.positive {
			b.add(gained, int(c.row), 1)
			gaining = true
		}
		if gaining && endsTie(ranking, i) {
			for r, gain := range gained {
				found[r] += gain
				sums[r] += float64(gain * found[r] / max(retrieved[r], 1))
			}
			clear(gained)
			gaining = false
		}
	}
	return sums
}
