// Package model is a trained recogniser: its settings and weights, its file, and prediction.
// It does not link Beam, so a service can import it to predict.
package model

import (
	"context"
	"errors"
	"iter"
	"math"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/learn/parts"
)

// ErrNoFigure is the cause given for a clip in which there is nothing to classify.
var ErrNoFigure = errors.New("no moving figure was found")

// Model names the action in a clip. It is safe for concurrent use, as long as nothing changes it.
type Model struct {
	// Classes are the labels. Scores and the weights' rows follow their order.
	Classes []string
	// Settings are complete: none is left to a default.
	Settings Settings
	// Weights score a frame.
	Weights mmhcrf.Weights
	// Parts is the shape of the hidden part model, or nil for a root filter alone.
	Parts *parts.Model
	// Saliency is the filter by which each class proposes its patches, if there are parts.
	Saliency matrix.Dense
}

// Prediction is a model's answer for one clip.
type Prediction struct {
	// Class indexes the model's classes. It is the one that the most frames chose.
	Class int
	// Scores are each class's share of the frames, with one more vote split by the
	// frames' confidence to break ties. They sum to 1.
	Scores []float32
	// Votes counts the frames that chose each class, and Unseen those with no figure.
	Votes  []int
	Unseen int
}

// Frames returns the number of frames that were looked at.
func (p Prediction) Frames() int {
	frames := p.Unseen
	for _, votes := range p.Votes {
		frames += votes
	}
	return frames
}

// Predict names the action in a video file or a folder of frames. Boxes, by frame index, say where the
// figure is; with none the tracker finds it. A fault of the clip, [ErrNoFigure] included, is a *[video.Error].
func (m *Model) Predict(ctx context.Context, path string, boxes map[int]plane.Rect) (Prediction, error) {
	p, err := m.Classify(efros.Describe(efros.Sightings(ctx, path, efros.Rate, boxes), nil))
	if errors.Is(err, ErrNoFigure) {
		err = &video.Error{Path: path, Err: err}
	}
	return p, err
}

// Classify labels each frame of a clip's motion, and takes the vote.
func (m *Model) Classify(motions efros.Stream) (Prediction, error) {
	p := Prediction{Scores: make([]float32, len(m.Classes)), Votes: make([]int, len(m.Classes))}
	scores, seen := make([]float32, len(m.Classes)), 0
	for x, err := range m.Examples(motions) {
		if err != nil {
			return Prediction{}, err
		}
		if x.Root == nil {
			p.Unseen++
			continue
		}
		for y := range scores {
			scores[y] = m.Weights.Infer(&x, y).Score
		}
		seen++
		p.Votes[matrix.Argmax(scores)]++
		softmax(scores)
		simd.Axpy(p.Scores, 1, scores)
	}
	if seen == 0 {
		return Prediction{}, ErrNoFigure
	}
	for y, votes := range p.Votes {
		p.Scores[y] = (float32(votes) + p.Scores[y]/float32(seen)) / float32(seen+1)
	}
	p.Class = matrix.Argmax(p.Scores)
	return p, nil
}

func softmax(scores []float32) {
	top, sum := scores[matrix.Argmax(scores)], float32(0)
	for y, s := range scores {
		scores[y] = float32(math.Exp(float64(s - top)))
		sum += scores[y]
	}
	simd.Affine(scores, 1/sum, scores, 0)
}

// Examples yields each frame as the classifier sees it, in training and in prediction
// alike. A frame with no figure yields the zero example. The weights are not used.
func (m *Model) Examples(motions efros.Stream) iter.Seq2[mmhcrf.Example, error] {
	return func(yield func(mmhcrf.Example, error) bool) {
		facing := motions
		if *m.Settings.Mirror {
			facing = efros.FaceRight(motions)
		}
		addParts := m.PartsOf()
		for images, err := range efros.WithContext(facing, *m.Settings.Context) {
			if !yield(addParts(mmhcrf.Example{Root: images}), err) {
				return
			}
		}
	}
}

// PartsOf returns a function, for one goroutine, that gives an example this model's patches if it has parts.
func (m *Model) PartsOf() func(mmhcrf.Example) mmhcrf.Example {
	var proposer *parts.Proposer
	if m.Parts != nil {
		proposer = m.Parts.Proposer(m.Saliency)
	}
	return func(x mmhcrf.Example) mmhcrf.Example {
		if proposer != nil && x.Root != nil {
			x.Hidden = proposer.Propose(x.Root[len(x.Root)/2])
		}
		return x
	}
}
