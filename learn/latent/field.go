package latent

import (
	"cmp"
	"math"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Field is the [Structure] of a Markov random field on any graph. A labelling gives each node a label. Each class's
// weights are a template for each label, and then a score for each label at an edge's first node with each at its second.
type Field struct {
	layout
	edges Graph
}

// NewField returns the field whose nodes have the rows of features. See [MaxConstraints] for its size.
func NewField(features matrix.Dense, edges Graph, labels int) (*Field, error) {
	if err := cmp.Or(checkFeatures(features), edges.checkProgramme(features.Rows, labels)); err != nil {
		return nil, err
	}
	return &Field{layout{features, labels, labels * labels}, edges}, nil
}

func (f *Field) potentials(v []float32, y int) (unary, pair matrix.Dense) {
	templates, pairs := f.split(v, y)
	return responses(f.features, templates), matrix.Dense{Rows: f.templates, Cols: f.templates, Data: pairs}
}

// Argmax implements [Structure] by [Graph.Relax], which says when the answer can fall short of the best.
func (f *Field) Argmax(v []float32, y int) (Labelling, float32) {
	found, err := f.edges.Relax(f.potentials(v, y))
	if err != nil { // a score is not finite, which the solver reports
		return make(Labelling, f.features.Rows), float32(math.NaN())
	}
	return found.Labelling, found.Score
}

// Score implements [Structure].
func (f *Field) Score(v []float32, y int, h Labelling) float32 {
	unary, pair := f.potentials(v, y)
	return float32(f.edges.score(unary, pair, h))
}

// Add implements [Structure].
func (f *Field) Add(v []float32, y int, h Labelling, a float32) {
	templates, pairs := f.split(v, y)
	for j, label := range h {
		simd.Axpy(templates.Row(int(label)), a, f.features.Row(j))
	}
	for _, edge := range f.edges {
		pairs[int(h[edge[0]])*f.templates+int(h[edge[1]])] += a
	}
}
