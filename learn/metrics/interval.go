package metrics

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// upperTail makes the intervals 95% ones.
const upperTail = 0.975

// Interval is a 95% confidence interval of a figure in 0..1.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// ratios is a figure in each resample, as a fraction.
type ratios struct{ above, below []float64 }

func newRatios() ratios { return ratios{make([]float64, resamples), make([]float64, resamples)} }

// add gives resample r one more value to take the mean of.
func (f ratios) add(r int, value float64) {
	f.above[r] += value
	f.below[r]++
}

func (f ratios) variance() float64 {
	var values []float64
	for r, below := range f.below {
		if below > 0 {
			values = append(values, f.above[r]/below)
		}
	}
	return stat.Variance(values, nil)
}

// interval returns Wilson's interval round a figure, for as many independent trials as the rows are worth. The resamples'
// own percentiles would be too close together when groups are few, and would coincide when the score is perfect.
func (b *Bootstrap) interval(figure float64, resampled ratios, rows float64) Interval {
	if b.groups < 2 || math.IsNaN(figure) {
		return Interval{0, 1}
	}
	// A few groups may agree by luck, so rows of one group are taken to have a correlation of at least one over their number.
	groups := b.evenGroups
	trials := rows / (1 + max(rows/groups-1, 0)/groups)

	// The resamples say what the rows are worth, with Student's allowance for a variance that comes from few groups.
	z := distuv.UnitNormal.Quantile(upperTail)
	if variance := resampled.variance(); variance > 0 && figure > 0 && figure < 1 {
		freedom := max(min(groups, maxBundles)-1, 1)
		t := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(upperTail)
		trials = min(trials, figure*(1-figure)/variance*freedom/(freedom+1)*(z*z)/(t*t))
	}
	doubt := z * z / trials
	centre := (figure + doubt/2) / (1 + doubt)
	reach := math.Sqrt(doubt*max(figure*(1-figure), 0)+doubt*doubt/4) / (1 + doubt)
	// Rounding must not put the figure outside.
	return Interval{max(0, min(figure, centre-reach)), min(1, max(figure, centre+reach))}
}
