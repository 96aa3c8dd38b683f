package model

import (
	"context"
	"errors"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
)

// Encoding turns a clip or an image into one vector.
type Encoding struct {
	Descriptors Descriptors        `json:"descriptors"`
	Vocabulary  *encode.Vocabulary `json:"vocabulary"`
}

// Vector encodes a whole file.
func (e *Encoding) Vector(ctx context.Context, path string) ([]float32, error) {
	return recording.File{Path: path}.Vector(ctx, e.Descriptors.Features(), e.Vocabulary)
}

func (v *Vectors) predict(ctx context.Context, f recording.File) (Prediction, error) {
	vector, err := f.Vector(ctx, v.Encoding.Descriptors.Features(), v.Encoding.Vocabulary)
	if err != nil {
		return Prediction{}, err
	}
	predictions, err := v.Classify(ctx, [][]float32{vector})
	if err != nil {
		return Prediction{}, err
	}
	if err := v.CheckRow(vector); err != nil {
		return Prediction{}, &video.Error{Path: f.Path, Err: err}
	}
	return predictions[0], nil
}

func (e *Encoding) check() error {
	d := e.Descriptors
	switch {
	case d.features == nil || e.Vocabulary == nil:
		return errors.New("its encoding must have one kind of descriptor, and a vocabulary")
	case d.Version > d.kind().version:
		return errTooNew
	case e.Vocabulary.Layout.Width != d.Features().Layout().Width:
		return errors.New("its vocabulary does not fit its descriptors")
	}
	return e.Vocabulary.Check()
}
