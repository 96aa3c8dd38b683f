// Package model is a trained recogniser: its settings and weights, its file, and prediction.
// It does not link Beam, so a service can import it to predict.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
)

// Input is what a model classifies.
type Input string

// The inputs.
const (
	Clips  Input = "clips"
	Images Input = "images"
	Rows   Input = "table rows"
)

// Model names the class of a clip, an image or a table's row. It is safe for concurrent use, as long as nothing changes it.
type Model struct {
	// Classes are the labels. Scores and the weights' rows follow their order.
	Classes []string `json:"classes"`
	// Still lists the classes that are stillness, such as "rest". Time in which nothing moves goes to them, and not to background.
	Still []string `json:"still,omitempty"`
	// Settings are those that it was trained with, including all that were chosen for it.
	Settings Settings `json:"settings"`

	// A model is of one family, and the other is nil.
	Frames  *Frames  `json:"frames,omitempty"`
	Vectors *Vectors `json:"vectors,omitempty"`
}

// Prediction is a model's answer for one input.
type Prediction struct {
	// Class indexes the model's classes. It has the highest score.
	Class int
	// Scores sum to 1. In the kernel family they are calibrated probabilities. In the part family they
	// are each class's share of the frames, with one more vote split by the frames' confidence to break ties.
	Scores []float32
	// In the part family, Votes counts the frames that chose each class, and Unseen those with no figure.
	Votes  []int
	Unseen int
}

// Frames returns the number of frames that the part family looked at.
func (p Prediction) Frames() int {
	frames := p.Unseen
	for _, votes := range p.Votes {
		frames += votes
	}
	return frames
}

// A family is all that differs between [Frames] and [Vectors] in prediction.
type family interface {
	input() Input
	// predict classifies a whole file, and moments scores each moment of one.
	predict(ctx context.Context, f recording.File) (Prediction, error)
	moments(ctx context.Context, m *Model, f recording.File, o SegmentOptions) iter.Seq2[scored, error]
	// check is as [Model.check].
	check(classes int) error
}

func (m *Model) family() family {
	if m.Frames != nil {
		return m.Frames
	}
	return m.Vectors
}

// Input returns what the model classifies.
func (m *Model) Input() Input { return m.family().input() }

// Predict classifies a video file, a folder of frames or an image. For the part family, boxes may say where
// the figure is, by frame index. A fault of the file, [ErrNoFigure] included, is a *[video.Error].
// A long recording is read on every core. For a table's rows, see [Vectors.Classify].
func (m *Model) Predict(ctx context.Context, path string, boxes map[int]plane.Rect) (Prediction, error) {
	return m.PredictFile(ctx, recording.File{Path: path, Boxes: boxes})
}

// PredictFile is [Model.Predict] with all that can be said about how to read a file, such as a crop.
func (m *Model) PredictFile(ctx context.Context, f recording.File) (Prediction, error) {
	f = m.Cropped(f)
	if err := m.Input().Accepts(f.Path); err != nil {
		return Prediction{}, &video.Error{Path: f.Path, Err: err}
	}
	p, err := m.family().predict(ctx, f)
	if errors.Is(err, ErrNoFigure) {
		if still, ok := m.WithoutFigure(); ok {
			return still, nil
		}
		err = &video.Error{Path: f.Path, Err: err}
	}
	return p, err
}

// WithoutFigure returns the part family's answer for a clip with no moving figure, if it has a class that is stillness.
func (m *Model) WithoutFigure() (Prediction, bool) {
	if len(m.Still) == 0 {
		return Prediction{}, false
	}
	p := Prediction{Class: slices.Index(m.Classes, m.Still[0]), Scores: make([]float32, len(m.Classes)), Unseen: 1}
	p.Scores[p.Class] = 1
	return p, true
}

// Cropped returns a file as the model looks at it: with the crop that it was trained with, unless the file has its own.
func (m *Model) Cropped(f recording.File) recording.File {
	f.Crop = cmp.Or(f.Crop, m.Settings.Crop.Rectangle())
	return f
}

// Accepts returns an error if a file, by its name, is not this kind of input.
func (in Input) Accepts(path string) error {
	switch image := video.IsImage(path); {
	case in == Clips && image:
		return errors.New("a single image has no motion, and the model is of clips; a clip's frames go in a folder of their own")
	case in == Images && !image, in == Rows:
		return fmt.Errorf("the model is of %s", in)
	}
	return nil
}

// check returns an error unless the model's pieces fit together, so that it cannot panic.
func (m *Model) check() error {
	switch {
	case len(m.Classes) < 2 || len(m.Classes) > MaxClasses:
		return fmt.Errorf("a model has 2 to %d classes", MaxClasses)
	case len(slices.Compact(slices.Sorted(slices.Values(m.Classes)))) < len(m.Classes):
		return errors.New("a class is listed twice")
	case len(m.Still) > len(m.Classes) || slices.ContainsFunc(m.Still, func(class string) bool { return !slices.Contains(m.Classes, class) }):
		return errors.New("a still class is not among its classes")
	case (m.Frames == nil) == (m.Vectors == nil):
		return errors.New("it must have frames or vectors")
	}
	return m.family().check(len(m.Classes))
}
