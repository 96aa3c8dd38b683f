package svm

import (
	"cmp"
	"math"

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
	doubt := 1 / float64(len(rows)+2)
	probabilities := make([]float32, decisions.Cols)
	// The likelihood is concave in 1/temperature, and peaks where the decision that the
	// probabilities expect equals the one that the targets do.
	tooSure := func(c Calibration) bool {
		excess := 0.0
		for _, i := range rows {
			row := decisions.Row(i)
			c.Probabilities(probabilities, row)
			for class, decision := range row {
				excess += (float64(probabilities[class]) - doubt/float64(len(row)-1)) * float64(decision-row[classes[i]])
			}
		}
		return excess >= 0
	}
	const halvings = 20 // leave the temperature within 0.001%
	low, high := coldest, hottest
	for range halvings {
		if middle := math.Sqrt(low * high); tooSure(Calibration{middle}) {
			low = middle
		} else {
			high = middle
		}
	}
	return Calibration{Temperature: low}
}

// Probabilities sets dst, which may be the same slice as decisions, to each class's probability.
func (c Calibration) Probabilities(dst, decisions []float32) {
	winner := matrix.Argmax(decisions)
	top, temperature, total := float64(decisions[winner]), cmp.Or(max(c.Temperature, 0), 1), 0.0
	for class, decision := range decisions {
		weight := math.Exp((float64(decision) - top) / temperature)
		dst[class], total = float32(weight), total+weight
	}
	for class := range decisions {
		dst[class] = float32(float64(dst[class]) / total)
	}
	// Rounding can make a tie of close decisions, which an earlier class would win.
	if matrix.Argmax(dst[:len(decisions)]) != winner {
		dst[winner] = math.Nextafter32(dst[winner], 1)
	}
}
