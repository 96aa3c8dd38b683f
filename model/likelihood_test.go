package model

import (
	"testing"

	"example.com/kinema/features/efros"
	"example.com/kinema/learn/matrix"
)

func TestHCRFSumsOverTheLabels(t *testing.T) {
	root := NewFrames(Settings{Method: HCRF, PartSettings: PartSettings{Context: new(0)}})
	root.Weights.Root = matrix.New(2, efros.Size)
	f := root.WithParts(2)
	f.Weights.Latent = make([]float32, f.Parts.Size())
	// The last four weights are class 1's pairs. One labelling of it scores best, but most score badly.
	for i, score := range []float32{0.1, -3, -3, -3} {
		f.Weights.Latent[f.Parts.Size()-4+i] = score / f.Parts.Indicator
	}
	still := efros.Replay([]efros.Motion{{Image: matrix.New(efros.Height*efros.Width, efros.Channels)}})
	for marginal, want := range map[bool]int{true: 0, false: 1} {
		f.Marginal = marginal
		if p, err := f.Classify(still); err != nil || p.Class != want {
			t.Errorf("marginal %v: %+v, %v", marginal, p, err)
		}
	}
}
