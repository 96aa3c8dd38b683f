package model

import (
	"context"
	"errors"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/sift"
	"example.com/kinema/features/trajectory"
	"example.com/kinema/features/video"
)

// Descriptors are the local features of the kernel family. Exactly one kind is set.
type Descriptors struct {
	Trajectories *trajectory.Options `json:"trajectories,omitempty"`
	SIFT         *sift.Options       `json:"sift,omitempty"`
	// Version is that of the kind's package.
	Version int `json:"version"`
}

// NewDescriptors returns the default features for [Clips] or [Images].
func NewDescriptors(in Input, s Settings) Descriptors {
	if in == Images {
		return Descriptors{SIFT: &sift.Options{KeepSides: !s.Mirrors()}, Version: sift.Version}
	}
	return Descriptors{Trajectories: &trajectory.Options{Sided: !s.Mirrors()}, Version: trajectory.Version}
}

// Input returns what the features describe.
func (d Descriptors) Input() Input {
	if d.SIFT != nil {
		return Images
	}
	return Clips
}

// Features returns the kind that is set.
func (d Descriptors) Features() encode.Features {
	if d.SIFT != nil {
		return *d.SIFT
	}
	return *d.Trajectories
}

// Encoding turns a clip or an image into one vector.
type Encoding struct {
	Descriptors Descriptors        `json:"descriptors"`
	Vocabulary  *encode.Vocabulary `json:"vocabulary"`
}

// Vector encodes a whole file.
func (e *Encoding) Vector(ctx context.Context, path string) ([]float32, error) {
	return recording.File{Path: path}.Vector(ctx, e.Descriptors.Features(), e.Vocabulary)
}

func (v *Vectors) predictFile(ctx context.Context, f recording.File) (Prediction, error) {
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
	case (d.SIFT == nil) == (d.Trajectories == nil) || e.Vocabulary == nil:
		return errors.New("its encoding must have one kind of descriptor, and a vocabulary")
	case d.Version > NewDescriptors(d.Input(), Settings{}).Version:
		return errTooNew
	case e.Vocabulary.Layout.Width != d.Features().Layout().Width:
		return errors.New("its vocabulary does not fit its descriptors")
	}
	return e.Vocabulary.Check()
}
