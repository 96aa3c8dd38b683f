package pipelines

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/learn/metrics"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/predict"
)

// Scores are a model's figures on labelled clips, each in 0 to 1. Nothing drops out of them: a clip that
// cannot be read, a label that the model lacks and a frame with no figure all count as wrong.
type Scores struct {
	// ScoredOn says which rows these are.
	ScoredOn             string  `json:"scored_on"`
	Clips                int     `json:"clips"`
	Accuracy             float64 `json:"accuracy"`
	MeanClassAccuracy    float64 `json:"mean_class_accuracy"`
	MeanAveragePrecision float64 `json:"mean_average_precision"`
	// FrameAccuracy takes a clip that cannot be read to be as long as the others are on average.
	FrameAccuracy       float64 `json:"frame_accuracy"`
	Frames              int     `json:"frames"`
	FramesWithoutFigure int     `json:"frames_without_figure"`
	// Classes are the model's, then any others that the rows have.
	Classes []ClassScores `json:"classes"`
	// Confusion counts clips by true class, then by predicted class. The last column is for unscored clips.
	Confusion [][]int `json:"confusion"`
	// Unscored lists the clips that were wrong whatever the model said.
	Unscored []Skipped `json:"unscored"`
}

// ClassScores are one class's figures.
type ClassScores struct {
	Label            string  `json:"label"`
	Clips            int     `json:"clips"`
	Correct          int     `json:"correct"`
	AveragePrecision float64 `json:"average_precision"`
}

// Evaluate scores the model at a location on the data's test rows or, if it marks none, on all its rows.
func Evaluate(ctx context.Context, location string, data Data, e Execution) (scores *Scores, err error) {
	m, err := model.Load(location)
	if err != nil {
		return nil, err
	}
	err = e.drive(ctx, func(d *driver) error {
		set, err := d.load(data.Location, data.Options)
		if err != nil {
			return err
		}
		rows, which := testRows(set), "test rows"
		if !rows[0].Test {
			which = "all rows"
		}
		clips, err := d.extract(ctx, rows, data.Boxes)
		if err != nil {
			return err
		}
		if scores, err = d.score(ctx, m, clips, which); err == nil && len(scores.Unscored) == len(clips) {
			return fmt.Errorf("%s: no clip could be scored", data.Location)
		}
		return err
	})
	return scores, err
}

func (d *driver) score(ctx context.Context, m *model.Model, clips []clip, which string) (*Scores, error) {
	key, err := predict.Prepare(ctx, d.stage.Cache, m)
	if err != nil {
		return nil, err
	}
	features := make([]extract.Features, len(clips))
	for i, c := range clips {
		features[i] = c.features
		features[i].ID = i
	}
	d.Monitor.Begin("score", "clips", len(clips))
	results, err := run[predict.Result](ctx, d, features, func(s beam.Scope, in beam.PCollection) beam.PCollection {
		return predict.Clips(s, d.stage, key, in)
	})
	if err != nil {
		return nil, err
	}
	d.Monitor.End(fmt.Sprintf("%d clips", len(clips)))
	slices.SortFunc(results, func(a, b predict.Result) int { return a.ID - b.ID })

	scores := tally(m.Classes, clips, results)
	scores.ScoredOn = which
	for _, s := range scores.Unscored {
		d.Monitor.Warn(s.String() + "; counted as wrong")
	}
	return scores, nil
}

// tally compares each clip's label with its result.
func tally(known []string, clips []clip, results []predict.Result) *Scores {
	labels := slices.Clone(known)
	for _, c := range clips {
		if !slices.Contains(labels, c.Label) {
			labels = append(labels, c.Label)
		}
	}
	s := &Scores{Clips: len(clips), Unscored: []Skipped{}}
	truth, predicted, ranks := make([]int, len(clips)), make([]int, len(clips)), make([][]float32, len(clips))
	var rightFrames, readable int
	for i, c := range clips {
		p, fault := results[i].Prediction, results[i].Fault
		truth[i] = slices.Index(labels, c.Label)
		if fault == "" {
			readable++
			s.FramesWithoutFigure += p.Unseen
			s.Frames += p.Frames()
			if truth[i] >= len(known) {
				fault = fmt.Sprintf("the model was not trained on the label %q", c.Label)
			}
		}
		if fault != "" {
			predicted[i], s.Unscored = metrics.Unscored, append(s.Unscored, c.skipped(fault))
			continue
		}
		predicted[i], ranks[i] = p.Class, make([]float32, len(labels))
		copy(ranks[i], p.Scores)
		rightFrames += p.Votes[truth[i]]
	}
	if readable > 0 {
		s.FrameAccuracy = float64(rightFrames) / float64(s.Frames) * (float64(readable) / float64(len(clips)))
	}
	summary := metrics.Summarise(len(labels), truth, predicted, ranks)
	s.Accuracy, s.MeanClassAccuracy, s.MeanAveragePrecision = summary.Accuracy, summary.MeanClassAccuracy, summary.MeanAveragePrecision
	s.Confusion = summary.Confusion
	for y, c := range summary.PerClass {
		s.Classes = append(s.Classes, ClassScores{labels[y], c.Count, c.Correct, c.AveragePrecision})
	}
	return s
}
