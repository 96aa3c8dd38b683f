package svm

import (
	"cmp"
	"math"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// A Calibration turns decisions into probabilities by a softmax, so the largest decision is the most probable class.
type Calibration struct {
	// Temperature divides the decisions. Zero means 1.
	Temperature float64 `json:"temperature"`
}

// Decisions have their margins at ±1, so a temperature outside this range is an accident of the sample.
const coldest, hottest = 1e-3, 1e2

// Calibrate fits the temperature to decisions on rows that the machines were not trained on, by maximum likelihood.
// As in Platt's "Probabilistic Outputs for Support Vector Machines" (1999), n rows count as evidence for their
// classes of only (n+1)/(n+2), so that a small or perfectly separated sample does not lead to certainty.
// Rows with a decision that is not finite, or a class that has no column, are left out.
func Calibrate(decisions matrix.Dense, classes []int) Calibration {
	var rows []int
	for i, class := range classes {
		if class >= 0 && class < decisions.Cols && matrix.Finite(decisions.Row(i)) {
			rows = append(rows, i)
		}
	}
	if len(rows) == 0 || decisions.Cols < 2 {
		return Calibration{Temperature: 1}
	}
	// The likelihood is concave in the sharpness, 1/temperature, and peaks where the shortfall
	// from a row's best decision that the probabilities expect equals the one that the targets do.
	doubt, wanted := 1/float64(len(rows)+2), 0.0
	shortfalls, weights := matrix.New(len(rows), decisions.Cols), matrix.New(len(rows), decisions.Cols)
	for at, i := range rows {
		row, total := shortfalls.Row(at), 0.0
		fallShort(row, decisions.Row(i))
		for _, v := range row {
			total += float64(v)
		}
		own := float64(row[classes[i]])
		wanted += (1-doubt)*own + doubt*(total-own)/float64(len(row)-1)
	}
	// Newton's method takes some six steps. Where it would leave the bracket, that is halved.
	const precision, mostSteps = 1e-5, 64
	low, high, sharpness := 1/hottest, 1/coldest, 1.0
	for range mostSteps {
		kernel.Exp(weights.Data, shortfalls.Data, sharpness)
		expected, variance := moments(shortfalls, weights)
		if expected > wanted {
			low = sharpness
		} else {
			high = sharpness
		}
		// The expectation falls nearly exponentially, so its logarithm is the straighter line.
		step := math.Log(expected/wanted) * expected / variance
		if math.Abs(step) < precision*sharpness || high < low*(1+precision) {
			break
		}
		if sharpness += step; !(sharpness > low && sharpness < high) {
			sharpness = math.Sqrt(low * high)
		}
	}
	return Calibration{Temperature: 1 / sharpness}
}

// moments returns the mean and the variance of each row of values under its weights, summed over the rows.
func moments(values, weights matrix.Dense) (means, variances float64) {
	for i := range values.Rows {
		var total, first, second float64
		row := values.Row(i)
		for j, w := range weights.Row(i) {
			weight, v := float64(w), float64(row[j])
			total, first, second = total+weight, first+weight*v, second+weight*v*v
		}
		mean := first / total
		means, variances = means+mean, variances+second/total-mean*mean
	}
	return means, variances
}

// fallShort sets dst to how far each decision is below the largest, and returns which that is.
func fallShort(dst, decisions []float32) (winner int) {
	winner = matrix.Argmax(decisions)
	top := decisions[winner]
	for class, decision := range decisions {
		if dst[class] = top - decision; dst[class] > math.MaxFloat32 {
			dst[class] = math.MaxFloat32
		}
	}
	return winner
}

// Probabilities sets dst, which may be the same slice as decisions, to each class's probability.
func (c Calibration) Probabilities(dst, decisions []float32) {
	dst = dst[:len(decisions)]
	winner, total := fallShort(dst, decisions), 0.0
	kernel.Exp(dst, dst, 1/cmp.Or(max(c.Temperature, 0), 1))
	for _, weight := range dst {
		total += float64(weight)
	}
	simd.Affine(dst, float32(1/total), dst, 0)
	// Rounding can make a tie of close decisions, which an earlier class would win.
	if matrix.Argmax(dst) != winner {
		dst[winner] = math.Nextafter32(dst[winner], 1)
	}
}
