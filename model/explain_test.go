package model_test

import (
	"math"
	"slices"
	"testing"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/plane"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
)

// A figure whose only motion is in one patch must have its first part there, whichever way it faces.
func TestExplainPutsPartsWhereTheMotionIs(t *testing.T) {
	const row, rightwards, leftwards = 4, 0, 1
	f := model.NewFrames(model.Settings{})
	f.Weights.Root = matrix.New(2, (2*model.DefaultContext+1)*efros.Size)
	for i := range f.Weights.Root.Row(1) {
		f.Weights.Root.Row(1)[i] = 1
	}
	root := f.Weights.Root
	f = f.WithParts(3)
	f.Weights.Root, f.Weights.Latent = root, make([]float32, f.Parts.Size())
	// Label 2 looks like any motion.
	patch := f.Parts.Side * f.Parts.Side * efros.Channels
	copy(f.Weights.Latent[2*patch:], slices.Repeat([]float32{1}, patch))

	for column, direction := range map[int]int{12: rightwards, 1: leftwards} {
		image := matrix.New(efros.Height*efros.Width, efros.Channels)
		for _, cell := range []int{0, 1, efros.Width, efros.Width + 1} {
			image.Row(row*efros.Width + column + cell)[direction] = 0.25
		}
		motions := make([]efros.Motion, 30)
		for i := range motions {
			if motions[i] = (efros.Motion{Index: i, Time: float64(i) / efros.Rate}); i > 0 {
				motions[i].Image, motions[i].Window = image, plane.Rect{X: float32(i) / 100, Y: 0.25, W: 0.32, H: 0.48}
			}
		}
		votes, frames := make([]int, 2), 0
		for e, err := range f.Explain(efros.Replay(motions)) {
			if err != nil || e.Index != frames || e.Found != (frames > 0) {
				t.Fatalf("frame %d gave %+v, %v", frames, e, err)
			}
			if frames++; !e.Found {
				continue
			}
			votes[e.Class]++
			got, x := e.Parts[0], float64(e.Index)/100+0.02*float64(column)
			if math.Abs(float64(got.Box.X)-x)+math.Abs(float64(got.Box.Y)-0.33)+math.Abs(float64(got.Box.W)-0.04) > 1e-5 || got.Label != 2 || got.Parent != -1 {
				t.Fatalf("motion in column %d of frame %d gave the part %+v", column, e.Index, got)
			}
		}
		if p, err := f.Classify(efros.Replay(motions)); err != nil || !slices.Equal(p.Votes, votes) || votes[1] != 29 {
			t.Errorf("Explain votes %v, and Classify %v, %v", votes, p.Votes, err)
		}
	}
}
