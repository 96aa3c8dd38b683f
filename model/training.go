package model

import (
	"context"

	"example.com/kinema/features/efros"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/learn/parts"
)

// New returns an untrained root filter. Training finds its weights and, for [MMHCRF],
// then those of [Model.WithParts]. The settings must be complete.
func New(classes []string, s Settings) *Model {
	return &Model{Classes: classes, Settings: s}
}

// WithParts returns an untrained part model whose patches this trained root filter proposes.
func (m *Model) WithParts() *Model {
	next := New(m.Classes, m.Settings)
	next.Parts = &parts.Model{
		Height: efros.Height, Width: efros.Width, Channels: efros.Channels,
		Classes: len(m.Classes), Labels: m.Settings.Parts,
		Patches: 10, Side: 2, Bin: 2, Soft: 0.003, Appearance: 0.03, Indicator: 0.0125,
	}
	for _, filter := range m.Weights.Root.RowViews() {
		next.Saliency.Append(filter[*m.Settings.Context*efros.Size:][:efros.Size])
	}
	return next
}

func (m *Model) images() int { return 2**m.Settings.Context + 1 }

// Start returns the solver's first state, given the training examples that [Model.Examples] made.
func (m *Model) Start(ctx context.Context, examples []mmhcrf.Example) (*mmhcrf.State, error) {
	first := mmhcrf.Weights{Root: matrix.New(len(m.Classes), m.images()*efros.Size)}
	if m.Parts != nil {
		frames, classes := make([]*parts.Frame, len(examples)), make([]int, len(examples))
		for i, x := range examples {
			frames[i], classes[i] = x.Hidden.(*parts.Frame), x.Class
		}
		var err error
		if first.Latent, err = m.Parts.FirstWeights(ctx, frames, classes, m.Settings.Seed); err != nil {
			return nil, err
		}
	}
	// Dividing by the images in an example lets one value of C suit every context.
	return mmhcrf.Start(first, mmhcrf.Options{Cost: m.Settings.Cost / float64(m.images()), Seed: m.Settings.Seed})
}
