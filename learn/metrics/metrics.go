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
	// Curves has each class's precision at every threshold at which its recall rises.
	Curves [][]Point
}

// Point is a point of a precision-recall curve.
type Point struct{ Recall, Precision float64 }

// Summarise scores rows whose classes are numbered from 0. Row i has the true
// class truth[i], the predicted class predicted[i] and one score for each class
// in scores[i]; or else it is Unscored, and scores[i] is not read. A NaN score
// is never retrieved. Summarise panics if a length or a class is out of range.
func Summarise(classes int, truth, predicted []int, scores [][]float32) Summary {
	if len(predicted) != len(truth) || len(scores) != len(truth) {
		panic(fmt.Sprintf("metrics: %d rows, %d predictions and %d rows of scores", len(truth), len(predicted), len(scores)))
	}
	s := Summary{PerClass: make([]Class, classes), Confusion: make([][]int, classes), Curves: make([][]Point, classes)}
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
		s.Curves[class] = curve(rank(class, truth, predicted, scores), figures.Count)
		figures.AveragePrecision = averagePrecision(s.Curves[class])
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
	row      int32
	score    float32
	positive bool
}

// rank returns, best first, the rows that score as high for the class as any of its own. The rest affect no figure.
func rank(class int, truth, predicted []int, scores [][]float32) (ranking []candidate) {
	lowest := float32(math.Inf(1))
	for i := range truth {
		if truth[i] == class && predicted[i] != Unscored && scores[i][class] < lowest {
			lowest = scores[i][class]
		}
	}
	for i := range truth {
		if predicted[i] != Unscored && scores[i][class] >= lowest {
			ranking = append(ranking, candidate{int32(i), scores[i][class], truth[i] == class})
		}
	}
	slices.SortFunc(ranking, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return ranking
}

// endsTie reports whether a threshold can fall after place i of a ranking. Tied rows are retrieved together.
func endsTie(ranking []candidate, i int) bool {
	return i+1 == len(ranking) || ranking[i+1].score != ranking[i].score
}

func curve(ranking []candidate, positives int) (points []Point) {
	found, foundBefore := 0, 0
	for i, row := range ranking {
		if row.positive {
			found++
		}
		if found > foundBefore && endsTie(ranking, i) {
			points, foundBefore = append(points, Point{float64(found) / float64(positives), float64(found) / float64(i+1)}), found
		}
	}
	return points
}

// averagePrecision is the sum of the precision times the gain in recall. Nothing
// is interpolated, as in scikit-learn's average_precision_score.
func averagePrecision(curve []Point) float64 {
	var sum, recall float64
	for _, p := range curve {
		sum, recall = sum+(p.Recall-recall)*p.Precision, p.Recall
	}
	return sum
}
