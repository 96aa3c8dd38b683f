package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/table"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/predict"
	"example.com/kinema/transforms/stage"
)

// Evaluation is a request to score a model.
type Evaluation struct {
	// Run is the location of a model, a run's folder or a registry.
	Run  string
	Data Data
	Crop model.Crop `arg:"WxH+X+Y" help:"part of the picture to look at (default: the one that the model was trained with)"`
}

// load returns the model with the request's crop, and the crop that it was trained with.
func (v Evaluation) load() (m *model.Model, trained model.Crop, err error) {
	if m, err = model.Load(v.Run); err != nil {
		return nil, trained, err
	}
	if m.Input() == model.Rows && v.Crop != (model.Crop{}) {
		return nil, trained, errors.New("a crop is for clips and images, and the model is of a table")
	}
	trained, m.Settings.Crop = m.Settings.Crop, cmp.Or(v.Crop, m.Settings.Crop)
	return m, trained, nil
}

// Evaluate is [Evaluation.Score] for the model at a location, with its own crop.
func Evaluate(ctx context.Context, location string, data Data, e Execution) (*Scores, error) {
	return Evaluation{Run: location, Data: data}.Score(ctx, e)
}

// Score scores the model on the data's test rows or, if it marks none, on all its rows.
func (v Evaluation) Score(ctx context.Context, e Execution) (scores *Scores, err error) {
	m, trained, err := v.load()
	if err != nil {
		return nil, err
	}
	data := v.Data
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
		if scores, err = d.score(ctx, m, what, which); err != nil {
			return err
		}
		if len(scores.Unscored) == len(rows) {
			return fmt.Errorf("%s: nothing could be scored", data.Location)
		}
		scores.TrainedOn, err = d.trainedOn(ctx, v.Run, rows, m.Settings.Crop, trained)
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
	for i, a := range answers {
		if a.Fault != model.ErrNoFigure.Error() {
			continue
		}
		if still, ok := m.WithoutFigure(); ok {
			answers[i] = predict.Answer{Prediction: still}
		}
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
