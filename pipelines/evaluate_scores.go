package pipelines

import (
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/report"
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
	// TrainedOn counts the rows that the model was trained on. Only an [Evaluation] of a run that records its rows sets it.
	TrainedOn *int `json:"rows_trained_on,omitempty"`
	// FrameScores is nil for the kernel family.
	*FrameScores
	// Groups counts the rows' groups. If there are several, Intervals has the 95% confidence interval
	// of each of the figures above, by its JSON key. They come from resampling whole groups.
	Groups    int                         `json:"groups"`
	Intervals map[string]metrics.Interval `json:"intervals,omitempty"`
	// Classes are the model's, then any others that the rows have.
	Classes []ClassScores `json:"classes"`
	// Confusion counts rows by true class, then by predicted class. The last column is for unscored rows.
	Confusion [][]int `json:"confusion"`
	// Unscored lists the rows that were wrong whatever the model said.
	Unscored []Skipped `json:"unscored"`

	// answers has one for each row.
	answers []predict.Answer
	// details are what a report needs.
	details *report.Scored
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
func tally(m *model.Model, what scoring, answers []predict.Answer) *Scores {
	rows, labels := what.rows, slices.Clone(m.Classes)
	for _, label := range dataset.Classes(rows) {
		if !slices.Contains(m.Classes, label) {
			labels = append(labels, label)
		}
	}
	s := &Scores{Input: m.Input(), Rows: len(rows), Unscored: []Skipped{}, answers: answers, details: &report.Scored{Labels: labels}}
	truth, predicted, ranks := classesOf(rows, labels), make([]int, len(rows)), make([][]float32, len(rows))
	for i, a := range answers {
		if rows[i].Label == dataset.Background && a.Fault == model.ErrNoFigure.Error() { // which is how segments are labelled
			a = predict.Answer{Prediction: model.Prediction{Class: truth[i], Scores: make([]float32, len(labels)), Unseen: 1}}
			a.Scores[truth[i]], answers[i] = 1, a
		} else if a.Fault == "" && truth[i] >= len(m.Classes) {
			a.Fault = unknownLabel(rows[i].Label)
		}
		item := report.Item{Row: rows[i]}
		if m.Input() != model.Rows {
			item.Key = what.features[i].Key
		}
		s.details.Answers = append(s.details.Answers, report.Answer{Item: item, Truth: truth[i], Prediction: a.Prediction, Fault: a.Fault})
		if a.Fault != "" {
			predicted[i], s.Unscored = metrics.Unscored, append(s.Unscored, skipped(rows[i], a.Fault))
			continue
		}
		predicted[i], ranks[i] = a.Class, append(slices.Clip(a.Scores), make([]float32, len(labels)-len(a.Scores))...)
	}
	summary := metrics.Summarise(len(labels), truth, predicted, ranks)
	s.Accuracy, s.MeanClassAccuracy, s.MeanAveragePrecision = summary.Accuracy, summary.MeanClassAccuracy, summary.MeanAveragePrecision
	s.Confusion, s.details.Summary = summary.Confusion, summary
	for y, c := range summary.PerClass {
		s.Classes = append(s.Classes, ClassScores{labels[y], c.Count, c.Correct, c.AveragePrecision})
	}

	groups := make([]string, len(rows))
	for i, row := range rows {
		groups[i] = row.Group
	}
	bootstrap := metrics.NewBootstrap(groups, m.Settings.Seed)
	s.Groups, s.details.Groups, s.Intervals = bootstrap.Groups(), bootstrap.Groups(), map[string]metrics.Interval{}
	accuracy, classAccuracy, precision := bootstrap.Summary(summary, truth, predicted, ranks)
	s.headline("accuracy", s.Accuracy, accuracy)
	s.headline("mean_class_accuracy", s.MeanClassAccuracy, classAccuracy)
	s.headline("mean_average_precision", s.MeanAveragePrecision, precision)
	if m.Frames != nil {
		unseen := slices.Index(labels, dataset.Background)
		if still, ok := m.WithoutFigure(); ok {
			unseen = still.Class
		}
		s.tallyFrames(truth, unseen, bootstrap)
	}
	return s
}

func unknownLabel(label string) string {
	return fmt.Sprintf("the model was not trained on the label %q", label)
}

// headline records a figure's interval.
func (s *Scores) headline(key string, value float64, interval metrics.Interval) {
	s.details.Figures = append(s.details.Figures, report.Figure{Name: key, Value: value, Interval: interval})
	if s.Groups > 1 {
		s.Intervals[key] = interval
	}
}

// tallyFrames takes a frame with no figure for right only in the class unseen.
func (s *Scores) tallyFrames(truth []int, unseen int, bootstrap *metrics.Bootstrap) {
	s.FrameScores = new(FrameScores)
	hits, frames := make([]float64, len(truth)), make([]float64, len(truth))
	var right float64
	for i, a := range s.answers {
		if truth[i] < len(a.Votes) {
			hits[i] = float64(a.Votes[truth[i]])
		}
		if truth[i] == unseen {
			hits[i] += float64(a.Unseen)
		}
		right, frames[i] = right+hits[i], float64(a.Frames())
		s.Frames, s.FramesWithoutFigure = s.Frames+a.Frames(), s.FramesWithoutFigure+a.Unseen
	}
	readable := float64(s.answered())
	for i, a := range s.answers {
		if a.Fault != "" {
			frames[i] = max(float64(s.Frames), 1) / max(readable, 1)
		}
	}
	if readable > 0 {
		s.FrameAccuracy = right / float64(s.Frames) * (readable / float64(len(truth)))
	}
	s.headline("frame_accuracy", s.FrameAccuracy, bootstrap.Share(hits, frames))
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
