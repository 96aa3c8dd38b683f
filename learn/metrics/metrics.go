// Package metrics scores a classifier's answers against the true classes.
//
// A row that could not be scored is never dropped: it counts as wrong, and as a
// positive that is never retrieved. Every figure is in 0..1, and none is NaN.
package metrics

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Unscored is the predicted class of a row that could not be scored.
const Unscored = -1

// Class holds the figures of one class.
type Class struct {
	Count            int     // Rows that truly have this class.
	Correct          int     // Those of them that were predicted to.
	AveragePrecision float64 // Of this class against the rest; 0 if it has no rows.
}

// Summary holds the figures of a set of rows. The means run over the classes that have rows.
type Summary struct {
	Accuracy             float64
	MeanClassAccuracy    float64
	MeanAveragePrecision float64
	PerClass             []Class
	// Confusion counts rows by true class, then by predicted class. One more
	// column, the last, counts the unscored rows.
	Confusion [][]int
}

// Summarise scores rows whose classes are numbered from 0. Row i has the true
// class truth[i], the predicted class predicted[i] and one score for each class
// in scores[i]; or else it is Unscored, and scores[i] is not read. A NaN score
// is never retrieved. Summarise panics if a length or a class is out of range.
func Summarise(classes int, truth, predicted []int, scores [][]float32) Summary {
	if len(predicted) != len(truth) || len(scores) != len(truth) {
		panic(fmt.Sprintf("metrics: %d rows, %d predictions and %d rows of scores", len(truth), len(predicted), len(scores)))
	}
	s := Summary{PerClass: make([]Class, classes), Confusion: make([][]int, classes)}
	for class := range s.Confusion {
		s.Confusion[class] = make([]int, classes+1)
	}
	for i, class := range truth {
		column := predicted[i]
		if column == Unscored {
			column = classes
		} else if column >= classes || len(scores[i]) != classes {
			panic(fmt.Sprintf("metrics: row %d has class %d and %d scores, with %d classes", i, column, len(scores[i]), classes))
		}
		s.Confusion[class][column]++
		s.PerClass[class].Count++
	}

	present, correct := 0, 0
	for class := range classes {
		figures := &s.PerClass[class]
		if figures.Count == 0 {
			continue
		}
		figures.Correct = s.Confusion[class][class]
		figures.AveragePrecision = averagePrecision(rank(class, truth, predicted, scores), figures.Count)
		present++
		correct += figures.Correct
		s.MeanClassAccuracy += float64(figures.Correct) / float64(figures.Count)
		s.MeanAveragePrecision += figures.AveragePrecision
	}
	if present > 0 {
		s.Accuracy = float64(correct) / float64(len(truth))
		s.MeanClassAccuracy /= float64(present)
		s.MeanAveragePrecision /= float64(present)
	}
	return s
}

// candidate is a row as one class sees it.
type candidate struct {
	score    float32
	positive bool
}

// rank returns the rows that have a score for the class, best first.
func rank(class int, truth, predicted []int, scores [][]float32) []candidate {
	ranking := make([]candidate, 0, len(truth))
	for i := range truth {
		if predicted[i] != Unscored && !math.IsNaN(float64(scores[i][class])) {
			ranking = append(ranking, candidate{scores[i][class], truth[i] == class})
		}
	}
	slices.SortFunc(ranking, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return ranking
}

// averagePrecision is the sum, over the distinct scores taken as thresholds, of
// the precision times the gain in recall. Nothing is interpolated, and tied rows
// are retrieved together, as in scikit-learn's average_precision_score.
func averagePrecision(ranking []candidate, positives int) float64 {
	var sum float64
	found, foundBefore := 0, 0
	for i, row := range ranking {
		if row.positive {
			found++
		}
		if retrieved := i + 1; retrieved == len(ranking) || ranking[retrieved].score != row.score {
			sum += float64(found-foundBefore) * float64(found) / float64(retrieved)
			foundBefore = found
		}
	}
	return sum / float64(positives)
}
