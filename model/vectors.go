package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/kinema/features/table"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/svm"
)

// ErrBlank is the cause given for a clip or an image with no descriptor at all, whose label would come from the biases alone.
var ErrBlank = errors.New("the picture is blank")

// Vectors is a model of the kernel family: it classifies one vector for each clip, image or row.
type Vectors struct {
	// Encoding makes the vector of a clip or an image. It is nil for a model of a table.
	Encoding *Encoding `json:"encoding,omitempty"`
	// Columns are those of the training table, and Scaling is applied to them unless it is nil.
	Columns *table.Columns `json:"columns,omitempty"`
	Scaling *table.Scaling `json:"scaling,omitempty"`
	// Floor takes negative values for zero. It is set if the training rows looked like counts and the distance was left open.
	Floor bool `json:"floor,omitempty"`

	// Classifier is the kernel machine of [SVM] and [PSKA]. For any other method it is nil, and Added is not.
	Classifier  *pska.Classifier `json:"classifier,omitempty"`
	Added       *Added           `json:"added,omitempty"`
	Calibration svm.Calibration  `json:"calibration"`
}

func (v *Vectors) classifier() Classifier {
	if v.Added != nil {
		return v.Added.Classifier
	}
	return v.Classifier
}

func (v *Vectors) input() Input {
	if v.Encoding == nil {
		return Rows
	}
	return v.Encoding.Descriptors.Input()
}

// Prepare turns a table's row, in place, into what the classifier sees.
func (v *Vectors) Prepare(row []float32) {
	if v.Scaling != nil {
		v.Scaling.Apply(row)
	}
	for i := 0; v.Floor && i < len(row); i++ {
		row[i] = max(row[i], 0)
	}
}

// CheckRow returns the reason, if there is one, why a vector cannot be classified.
func (v *Vectors) CheckRow(row []float32) error {
	if len(row) != v.classifier().Width() {
		return fmt.Errorf("it has %d values, and the model takes %d", len(row), v.classifier().Width())
	}
	if !matrix.Finite(row) {
		return errors.New("it holds NaN or infinity")
	}
	if v.Encoding != nil && !slices.ContainsFunc(row, func(x float32) bool { return x != 0 }) {
		return ErrBlank
	}
	if v.Floor || v.Added != nil || v.Classifier.Distance != kernel.Chi2 {
		return nil
	}
	if at := slices.IndexFunc(row, func(x float32) bool { return x < 0 }); at >= 0 {
		return fmt.Errorf("feature %d is negative, which the model's chi2 distance does not allow", at+1)
	}
	return nil
}

// Classify classifies encoded vectors, or a table's rows before scaling. It does not change them.
// A row that [Vectors.CheckRow] refuses gets the zero prediction, whose Scores are nil.
func (v *Vectors) Classify(ctx context.Context, rows [][]float32) ([]Prediction, error) {
	queries, at := make([][]float32, 0, len(rows)), make([]int, 0, len(rows))
	for i, row := range rows {
		if v.CheckRow(row) != nil {
			continue
		}
		if v.Scaling != nil || v.Floor {
			row = slices.Clone(row)
			v.Prepare(row)
		}
		queries, at = append(queries, row), append(at, i)
	}
	decisions, err := v.classifier().Decide(ctx, queries)
	if err != nil {
		return nil, err
	}
	predictions := make([]Prediction, len(rows))
	for q, decision := range decisions.RowViews() {
		p := Prediction{Class: matrix.Argmax(decision), Scores: decision}
		v.Calibration.Probabilities(p.Scores, decision)
		predictions[at[q]] = p
	}
	return predictions, nil
}

func (v *Vectors) check(classes int) error {
	if (v.Classifier == nil) == (v.Added == nil) || (v.Encoding == nil) == (v.Columns == nil) {
		return errors.New("it must have a classifier, and an encoding or columns")
	}
	if err := v.classifier().Check(); err != nil {
		return err
	}
	var width int
	if v.Columns != nil {
		width = v.Columns.Count
	} else if err := v.Encoding.check(); err != nil {
		return err
	} else {
		width = v.Encoding.Vocabulary.Size()
	}
	misfit := errors.New("its classifier does not fit its features and classes")
	if s := v.Scaling; width != v.classifier().Width() || s != nil && (len(s.Shift) != width || len(s.Factor) != width) {
		return misfit
	}
	var decided matrix.Dense
	if v.Added != nil { // with no rows to decide, it still tells its number of classes
		decided, _ = v.Added.Classifier.Decide(context.Background(), nil)
	} else {
		decided.Cols = v.Classifier.Machines.Classes
	}
	if decided.Cols != classes {
		return misfit
	}
	return nil
}
