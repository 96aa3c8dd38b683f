package model

import (
	"context"
	"errors"
	"iter"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/learn/parts"
	"example.com/kinema/learn/svm"
)

// ErrNoFigure is the cause given for a clip in which the part family has nothing to classify.
var ErrNoFigure = errors.New("no moving figure was found")

// Frames is a model of the part family: it labels each frame by the motion of one figure, and the frames vote.
type Frames struct {
	View View `json:"view"`
	// Weights score a frame.
	Weights mmhcrf.Weights `json:"weights"`
	// Parts is the shape of the hidden part model, or nil for a root filter alone.
	Parts *parts.Model `json:"parts,omitempty"`
	// Saliency is the filter by which each class proposes its patches, if there are parts.
	Saliency matrix.Dense `json:"saliency,omitzero"`
	// Marginal is whether a class's score sums over the parts' labellings, as in [HCRF], or takes the best.
	Marginal bool `json:"marginal,omitempty"`
}

// View is how a clip's motion becomes root features, in training and in prediction alike.
type View struct {
	Context int  `json:"context"`
	Mirror  bool `json:"mirror"`
	// Tracker and Motion are the versions of packages figure and efros.
	Tracker int `json:"tracker_version"`
	Motion  int `json:"motion_version"`
}

// NewFrames returns an untrained root filter. Training finds its weights and, for [MMHCRF] and [HCRF], then those of [Frames.WithParts].
func NewFrames(s Settings) *Frames {
	return &Frames{View: View{*s.ForParts().Context, s.Mirrors(), figure.Version, efros.Version}, Marginal: s.Method == HCRF}
}

// WithParts returns an untrained model, with that many part labels, whose patches this trained root filter proposes.
func (f *Frames) WithParts(labels int) *Frames {
	next := &Frames{View: f.View, Parts: &parts.Model{
		Height: efros.Height, Width: efros.Width, Channels: efros.Channels,
		Classes: f.Weights.Root.Rows, Labels: labels,
		Patches: 10, Side: 2, Bin: 2, Soft: 0.003, Appearance: 0.03, Indicator: 0.0125,
	}}
	if f.Marginal {
		next.Marginal, next.Weights.Root = true, f.Weights.Root
	}
	for _, filter := range f.Weights.Root.RowViews() {
		next.Saliency.Append(filter[f.View.Context*efros.Size:][:efros.Size])
	}
	return next
}

func (v View) images() int { return 2*v.Context + 1 }

// Examples yields each frame's root features. A frame with no figure yields the zero example.
func (v View) Examples(motions efros.Stream) iter.Seq2[mmhcrf.Example, error] {
	if v.Mirror {
		motions = efros.FaceRight(motions)
	}
	return func(yield func(mmhcrf.Example, error) bool) {
		for images, err := range efros.WithContext(motions, v.Context) {
			if !yield(mmhcrf.Example{Root: images}, err) {
				return
			}
		}
	}
}

// PartsOf returns a function, for one goroutine, that gives an example this model's patches if it has parts.
func (f *Frames) PartsOf() func(mmhcrf.Example) mmhcrf.Example {
	if f.Parts == nil {
		return func(x mmhcrf.Example) mmhcrf.Example { return x }
	}
	proposer := f.Parts.Proposer(f.Saliency)
	return func(x mmhcrf.Example) mmhcrf.Example {
		x.Hidden = proposer.Propose(x.Root[f.View.Context])
		return x
	}
}

// Start returns the solver's first state, given the training examples with their parts.
func (f *Frames) Start(ctx context.Context, examples []mmhcrf.Example, classes int, s Settings) (*mmhcrf.State, error) {
	first := mmhcrf.Weights{Root: matrix.New(classes, f.View.images()*efros.Size)}
	if f.Marginal && len(f.Weights.Latent) > 0 {
		first = f.Weights // a trained model goes on from where it is
	} else if f.Parts != nil {
		frames, truth := make([]*parts.Frame, len(examples)), make([]int, len(examples))
		for i, x := range examples {
			frames[i], truth[i] = x.Hidden.(*parts.Frame), x.Class
		}
		var err error
		if first.Latent, err = f.Parts.FirstWeights(ctx, frames, truth, s.Seed); err != nil {
			return nil, err
		}
		if f.Marginal {
			first = f.firstByLikelihood(first.Latent)
		}
	}
	// Dividing by the images in an example lets one value of C suit every context.
	return mmhcrf.Start(first, mmhcrf.Options{Cost: s.ForParts().Cost / float64(f.View.images()), Seed: s.Seed})
}

func (*Frames) input() Input { return Clips }

func (f *Frames) predict(ctx context.Context, file recording.File) (Prediction, error) {
	return f.Classify(file.Motion(ctx))
}

// Classify labels each frame of a clip's motion, and takes the vote.
func (f *Frames) Classify(motions efros.Stream) (Prediction, error) {
	classes := f.Weights.Root.Rows
	p := Prediction{Scores: make([]float32, classes), Votes: make([]int, classes)}
	scores, seen, addParts := make([]float32, classes), 0, f.PartsOf()
	for x, err := range f.View.Examples(motions) {
		if err != nil {
			return Prediction{}, err
		}
		if x.Root == nil {
			p.Unseen++
			continue
		}
		x = addParts(x)
		for y := range scores {
			scores[y] = f.score(&x, y)
		}
		seen++
		p.Votes[matrix.Argmax(scores)]++
		svm.Calibration{}.Probabilities(scores, scores)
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

func (f *Frames) check(classes int) error {
	root, p := f.Weights.Root, f.Parts
	switch {
	case f.View.Motion > efros.Version:
		return errTooNew
	case f.View.Context < 0 || f.View.Context > MaxContext || root.Rows != classes || root.Cols != f.View.images()*efros.Size:
		return errors.New("its root filter does not fit its context and classes")
	case p == nil:
		return nil
	case p.Check() != nil:
		return p.Check()
	case p.Height != efros.Height || p.Width != efros.Width || p.Channels != efros.Channels || p.Classes != classes ||
		len(f.Weights.Latent) != p.Size() || f.Saliency.Rows != classes || f.Saliency.Cols != efros.Size:
		return errors.New("its part model does not fit its features and classes")
	}
	return nil
}
