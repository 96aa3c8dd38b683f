package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/kinema/learn/metrics"
	"example.com/kinema/model"
)

// Scored is a model's answers on labelled rows, and their figures.
type Scored struct {
	// Estimate says that the rows are groups held out of the training data, and the answers those of a second model.
	Estimate bool
	// Labels are the model's classes, then any others that the rows have.
	Labels  []string
	Answers []Answer
	metrics.Summary
	// Figures are the headline figures, and Groups the number of groups that their intervals rest on.
	Figures []Figure
	Groups  int
}

// Answer is a row's true class with its prediction, or the fault that made it wrong whatever the model said.
type Answer struct {
	Item
	Truth int
	model.Prediction
	Fault string
}

func (a Answer) right() bool { return a.Fault == "" && a.Class == a.Truth }

// Figure is a headline figure. Its name is its key in metrics.json.
type Figure struct {
	Name  string
	Value float64
	metrics.Interval
}

// Title returns the figure's name in words.
func (f Figure) Title() string {
	return strings.ToUpper(f.Name[:1]) + strings.ReplaceAll(f.Name[1:], "_", " ")
}

// fewGroups is the number of groups below which the page warns that they may not stand for all.
const fewGroups = 10

type headline struct {
	Right, Rows, Unscored int
	// Absent counts the classes that have no scored row.
	Absent int
	// Baseline is the accuracy of always naming the commonest class.
	Baseline  float64
	FewGroups bool
}

func (s *Scored) headline() *headline {
	h := &headline{Rows: len(s.Answers), Unscored: len(s.unscored()), FewGroups: s.Groups < fewGroups}
	for _, c := range s.PerClass {
		h.Right, h.Baseline = h.Right+c.Correct, max(h.Baseline, float64(c.Count)/float64(h.Rows))
		if c.Count == 0 {
			h.Absent++
		}
	}
	return h
}

func (s *Scored) unscored() (rows []Skipped) {
	for _, a := range s.Answers {
		if a.Fault != "" {
			rows = append(rows, Skipped{a.Name, a.Range.String(), a.Label, a.Fault + "; counted as wrong"})
		}
	}
	return rows
}

// A class is a line of the table of classes.
type class struct {
	Label string
	metrics.Class
	// Named counts the rows that the model gave this class.
	Named int
	// Ranked is whether average precision says anything: some rows must have the class, and some not.
	Ranked bool
	curve  []metrics.Point
}

func (c class) Recall() float64    { return float64(c.Correct) / float64(c.Count) }
func (c class) Precision() float64 { return float64(c.Correct) / float64(c.Named) }

// Curve returns the outline, in a square of side 100, of the area under the precision-recall curve.
func (c class) Curve() string {
	const steps = 24 // about three pixels each
	points := c.curve
	if len(points) > steps {
		points = append(spread(points, steps), points[len(points)-1])
	}
	var path strings.Builder
	for _, p := range points {
		fmt.Fprintf(&path, "V%.0fH%.0f", 100-100*p.Precision, 100*p.Recall)
	}
	return "M0 100" + path.String() + "V100z"
}

// classes lists the classes that have rows, the weakest first.
func (s *Scored) classes() list[class] {
	var all []class
	for y, figures := range s.PerClass {
		if figures.Count == 0 {
			continue
		}
		c := class{Label: s.Labels[y], Class: figures, Ranked: figures.Count < len(s.Answers), curve: s.Curves[y]}
		for _, row := range s.Confusion {
			c.Named += row[y]
		}
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b class) int {
		return cmp.Or(cmp.Compare(a.AveragePrecision, b.AveragePrecision), cmp.Compare(a.Recall(), b.Recall()))
	})
	return listOf(all, 20, 200)
}
