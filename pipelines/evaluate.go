package pipelines

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/table"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/predict"
	"example.com/kinema/transforms/stage"
)

// Evaluate scores the model at a location on the data's test rows or, if it marks none, on all its rows.
func Evaluate(ctx context.Context, location string, data Data, e Execution) (scores *Scores, err error) {
	m, err := model.Load(location)
	if err != nil {
		return nil, err
	}
	err = e.drive(ctx, func(d *driver) error {
		var columns *table.Columns
		if m.Vectors != nil {
			columns = m.Vectors.Columns
		}
		from, err := d.load(data.Location, data.Options, columns)
		if err != nil {
			return err
		}
		if from.input != m.Input() {
			return fmt.Errorf("%s holds %s, but the model is of %s", data.Location, from.input, m.Input())
		}
		if data.Boxes != "" && m.Frames == nil {
			return errBoxes
		}
		rows, which := from.testRows(), "test rows"
		if !rows[0].Test {
			which = "all rows"
		}
		boxes, err := d.loadBoxes(data.Boxes, rows)
		if err != nil {
			return err
		}
		what, err := d.featuresFor(ctx, m, from, rows, boxes)
		if err != nil {
			return err
		}
		if scores, err = d.score(ctx, m, what, which); err == nil && len(scores.Unscored) == len(rows) {
			return fmt.Errorf("%s: nothing could be scored", data.Location)
		}
		return err
	})
	return scores, err
}

// featuresFor gets the features that a model needs of some rows.
func (d *driver) featuresFor(ctx context.Context, m *model.Model, from *source, rows []dataset.Row, boxes dataset.Boxes) (scoring, error) {
	if from.input == model.Rows {
		return d.stageRows(ctx, from, rows)
	}
	if m.Vectors != nil {
		clips, err := d.as(m).encode(ctx, m.Vectors.Encoding, rows)
		return scoringOf(clips), err
	}
	clips, err := d.as(m).extract(ctx, "motion", rows, boxes, extract.Motion)
	return scoringOf(clips), err
}

// classify returns an answer for each row.
func (d *driver) classify(ctx context.Context, m *model.Model, what scoring) ([]predict.Answer, error) {
	key, err := predict.Prepare(ctx, d.stage.Cache, m)
	if err != nil {
		return nil, err
	}
	results, err := run[predict.Results](ctx, d, what.features, func(s beam.Scope, o stage.Options, in beam.PCollection) beam.PCollection {
		return predict.Features(s, o, key, in)
	})
	answers := make([]predict.Answer, len(what.rows))
	for _, r := range results {
		copy(answers[r.ID:], r.Answers)
	}
	return answers, err
}

func (d *driver) score(ctx context.Context, m *model.Model, what scoring, which string) (*Scores, error) {
	d.Monitor.Begin("score", "batches", len(what.features))
	answers, err := d.classify(ctx, m, what)
	if err != nil {
		return nil, err
	}
	d.Monitor.End(fmt.Sprint(len(answers), " ", m.Input()))
	scores := tally(m, what, answers)
	scores.ScoredOn = which
	d.warn(scores.Unscored, countedWrong)
	return scores, nil
}
