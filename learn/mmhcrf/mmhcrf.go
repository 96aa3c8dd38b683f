// Package mmhcrf trains max-margin hidden conditional random fields (Wang and
// Mori, CVPR 2009, Sec. 4): multi-class linear classifiers with structured latent variables.
//
// An example x scores f(x, y) = maxₕ w·Φ(x, h, y) for class y. Φ has two
// halves: a root vector, which each class weighs in its own way, and the features of a
// [latent.Structure]. Without a structure this is the multi-class SVM of Crammer and Singer.
//
// [Train] does everything in one process. To spread the work, alternate
// [Weights.Search], which is independent for each example, with [State.Step].
// Both routes give the same weights, bit for bit.
package mmhcrf

import (
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
)

// Example is one input. Nothing in this package changes it.
type Example struct {
	// Root is the root vector in pieces, read end to end, so that examples can share memory.
	Root [][]float32
	// Hidden is the latent structure, or nil for none.
	Hidden latent.Structure
	// Class is the true class, from 0. Prediction ignores it.
	Class int
	// ID tells [State.Resume] which examples it has seen. Those with the same ID have the same features. Zero means unknown.
	ID uint64
}

func (x *Example) rootDot(w []float32) float32 {
	var sum float32
	for _, piece := range x.Root {
		sum += simd.Dot(piece, w)
		w = w[len(piece):]
	}
	return sum
}

func (x *Example) rootAdd(w []float32, a float32) {
	for _, piece := range x.Root {
		simd.Axpy(w[:len(piece)], a, piece)
		w = w[len(piece):]
	}
}

// Weights is the parameter vector w.
type Weights struct {
	// Root has one row for each class.
	Root matrix.Dense `json:"root,omitzero"`
	// Latent is laid out as the examples' structure requires.
	Latent []float32 `json:"latent,omitzero"`
}

// Guess is a class, its best labelling and their score.
type Guess struct {
	Class     int
	Labelling latent.Labelling
	Score     float32
}

// Infer returns the best labelling of x for class y, with the score f(x, y) of Eq. 2.
func (w *Weights) Infer(x *Example, y int) Guess {
	g := Guess{Class: y}
	if x.Hidden != nil {
		g.Labelling, g.Score = x.Hidden.Argmax(w.Latent, y)
	}
	g.Score += x.rootDot(w.Root.Row(y))
	return g
}

// rivalsKept bounds what one search reports, so that its size does not grow with the number of classes.
const rivalsKept = 3

// Finding is what the latent argmax learns of one example.
type Finding struct {
	// Truth is the best labelling for the true class.
	Truth Guess
	// Rivals are the highest-scoring wrong classes, best first.
	Rivals []Guess
}

// Search runs the latent argmax on a training example.
func (w *Weights) Search(x *Example) Finding {
	f := Finding{Truth: w.Infer(x, x.Class), Rivals: make([]Guess, 0, rivalsKept+1)}
	for y := range w.Root.Rows {
		if y == x.Class {
			continue
		}
		g, rank := w.Infer(x, y), len(f.Rivals)
		for rank > 0 && g.Score > f.Rivals[rank-1].Score {
			rank--
		}
		f.Rivals = slices.Insert(f.Rivals, rank, g)
		f.Rivals = f.Rivals[:min(len(f.Rivals), rivalsKept)]
	}
	return f
}

// times returns a multiple of w, in memory of its own.
func (w *Weights) times(by float32) Weights {
	multiple := *w
	multiple.Root.Data, multiple.Latent = slices.Clone(w.Root.Data), slices.Clone(w.Latent)
	simd.Affine(multiple.Root.Data, by, w.Root.Data, 0)
	simd.Affine(multiple.Latent, by, w.Latent, 0)
	return multiple
}

func (w *Weights) squaredNorm() float64 {
	return float64(simd.Dot(w.Root.Data, w.Root.Data)) + float64(simd.Dot(w.Latent, w.Latent))
}
