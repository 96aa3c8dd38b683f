// Package latent defines what a solver needs to know of an example's hidden variables, and holds the structures
// of Wang and Mori (CVPR 2009, Sec. 4.4 and 4.5) with the inference algorithms that they are built from:
//
//	[Field]          labels on any graph                       [Graph.Relax], a linear programme
//	[Mask]           figure or ground                          [Graph.Cut]
//	[Matching]       slots filled by different items           [Match]
//	[Constellation]  a tree of parts, each anywhere on a grid  [Tree.Place], by distance transform
//
// [Tree.Viterbi] and [Tree.SumProduct] serve trees with few labels, such as those of package parts.
// A structure keeps the slices that it is made from, which must not change afterwards.
package latent

import (
	"errors"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Labelling is a value h of an example's hidden variables. Only its [Structure] interprets it.
type Labelling []int32

// Structure is the hidden part of one example x: a feature vector φ(x, h, y) for each
// class y and labelling h, which the latent weights v score as v·φ. It is all that
// changes from one kind of latent variable to another (Wang and Mori, CVPR 2009, Sec. 4.4).
//
// The methods are deterministic, and safe to call from several goroutines.
type Structure interface {
	// Argmax returns the labelling with the highest score for class y, and that score (Eq. 13).
	Argmax(v []float32, y int) (Labelling, float32)
	// Score returns v·φ(x, h, y).
	Score(v []float32, y int, h Labelling) float32
	// Add adds a·φ(x, h, y) to v.
	Add(v []float32, y int, h Labelling, a float32)
}

// Bounded is a [Structure] that is sound only while some of its weights are not negative. The
// max-margin solver adds those constraints to its problem, and keeps to them in every round.
type Bounded interface {
	Structure
	// NonNegative returns the places of those weights in v, for class y.
	NonNegative(y int) []int
}

// A layout is the weights of the structures in this package, in which the classes share nothing.
// Each has in turn its templates, one weight for each feature in each, and then some weights more.
type layout struct {
	features        matrix.Dense // a row for each thing that a template can be laid on
	templates, more int
}

// Size returns the number of latent weights for that many classes.
func (l layout) Size(classes int) int { return classes * (l.templates*l.features.Cols + l.more) }

// split returns class y's weights.
func (l layout) split(v []float32, y int) (templates matrix.Dense, more []float32) {
	own, n := v[l.Size(y):l.Size(y+1)], l.templates*l.features.Cols
	return matrix.Dense{Rows: l.templates, Cols: l.features.Cols, Data: own[:n]}, own[n:]
}

// responses returns the product of each row of a with each row of b.
func responses(a, b matrix.Dense) matrix.Dense {
	products := matrix.New(a.Rows, b.Rows)
	simd.DotBlock(products.Data, a.RowViews(), b.RowViews(), a.Cols)
	return products
}

func checkFeatures(features matrix.Dense) error {
	if features.Rows < 0 || features.Cols < 1 || len(features.Data) != features.Rows*features.Cols || !matrix.Finite(features.Data) {
		return errors.New("the features must be a whole matrix of finite values, with at least one column")
	}
	return nil
}
