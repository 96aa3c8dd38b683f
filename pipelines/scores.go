package pipelines

import (
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/model"
	"example.com/kinema/transforms/predict"
)

// Scores are a model's figures on labelled rows, each in 0 to 1. Nothing drops out of them: a clip that
// cannot be read, a label that the model lacks and a frame with no figure all count as wrong.
type Scores struct {
	// ScoredOn says which rows these are, and Input what they hold.
	ScoredOn             string      `json:"scored_on"`
	Input                model.Input `json:"input"`
	Rows                 int         `json:"rows"`
	Accuracy             float64     `json:"accuracy"`
	MeanClassAccuracy    float64     `json:"mean_class_accuracy"`
	MeanAveragePrecision float64     `json:"mean_average_precision"`
	// FrameScores is nil for the kernel family.
	*FrameScores
	// Classes are the model's, then any others that the rows have.
	Classes []ClassScores `json:"classes"`
	// Confusion counts rows by true class, then by predicted class. The last column is for unscored rows.
	Confusion [][]int `json:"confusion"`
	// Unscored lists the rows that were wrong whatever the model said.
	Unscored []Skipped `json:"unscored"`

	// answers has one for each row.
	answers []predict.Answer
}

// answered counts the rows that could be read.
func (s *Scores) answered() int {
	return count(s.answers, func(a predict.Answer) bool { return a.Fault == "" })
}

// FrameScores are the figures of a model that labels each frame.
type FrameScores struct {
	// FrameAccuracy takes a clip that cannot be read to be as long as the others are on average.
	FrameAccuracy       float64 `json:"frame_accuracy"`
	Frames              int     `json:"frames"`
	FramesWithoutFigure int     `json:"frames_without_figure"`
}

// ClassScores are one class's figures.
type ClassScores struct {
	Label            string  `json:"label"`
	Rows             int     `json:"rows"`
	Correct          int     `json:"correct"`
	AveragePrecision float64 `json:"average_precision"`
}

// tally compares each row's label with its answer.
func tally(m *model.Model, rows []dataset.Row, answers []predict.Answer) *Scores {
	labels := slices.Clone(m.Classes)
	for _, label := range dataset.Classes(rows) {
		if !slices.Contains(m.Classes, label) {
			labels = append(labels, label)
		}
	}
	s := &Scores{Input: m.Input(), Rows: len(rows), Unscored: []Skipped{}, answers: answers}
	truth, predicted, ranks := classesOf(rows, labels), make([]int, len(rows)), make([][]float32, len(rows))
	for i, a := range answers {
		if a.Fault == "" && truth[i] >= len(m.Classes) {
			a.Fault = fmt.Sprintf("the model was not trained on the label %q", rows[i].Label)
		}
		if a.Fault != "" {
			predicted[i], s.Unscored = metrics.Unscored, append(s.Unscored, skipped(rows[i], a.Fault))
			continue
		}
		predicted[i], ranks[i] = a.Class, make([]float32, len(labels))
		copy(ranks[i], a.Scores)
	}
	summary := metrics.Summarise(len(labels), truth, predicted, ranks)
	s.Accuracy, s.MeanClassAccuracy, s.MeanAveragePrecision = summary.Accuracy, summary.MeanClassAccuracy, summary.MeanAveragePrecision
	s.Confusion = summary.Confusion
	for y, c := range summary.PerClass {
		s.Classes = append(s.Classes, ClassScores{labels[y], c.Count, c.Correct, c.AveragePrecision})
	}
	if m.Frames != nil {
		s.FrameScores = tallyFrames(truth, answers)
	}
	return s
}

func tallyFrames(truth []int, answers []predict.Answer) *FrameScores {
	s := new(FrameScores)
	var right, readable int
	for i, a := range answers {
		if a.Fault == "" {
			readable++
		}
		if truth[i] < len(a.Votes) {
			right += a.Votes[truth[i]]
		}
		s.Frames, s.FramesWithoutFigure = s.Frames+a.Frames(), s.FramesWithoutFigure+a.Unseen
	}
	if readable > 0 {
		s.FrameAccuracy = float64(right) / float64(s.Frames) * (float64(readable) / float64(len(answers)))
	}
	return s
}

// classesOf returns the index of each row's label, which must be among the labels.
func classesOf(rows []dataset.Row, labels []string) []int {
	index := make(map[string]int, len(labels))
	for y, label := range labels {
		index[label] = y
	}
	classes := make([]int, len(rows))
	for i, row := range rows {
		classes[i] = index[row.Label]
	}
	return classes
}
