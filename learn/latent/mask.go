package latent

import (
	"cmp"
	"errors"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Mask is the [Structure] of a figure on a ground. A labelling is 1 for each node of the figure and 0 for the rest.
// Each class's weights are a template for the figure's nodes, and then a price for each feature of the edges on its outline.
//
// Neither those features nor, since a Mask is [Bounded], their prices are negative. So the field is always submodular.
type Mask struct {
	layout
	edges        Graph
	edgeFeatures matrix.Dense
}

// NewMask returns the mask with a row of features for each node, and a row of edgeFeatures for
// each edge, such as 1 and the likeness of its two nodes.
func NewMask(features matrix.Dense, edges Graph, edgeFeatures matrix.Dense) (*Mask, error) {
	if err := cmp.Or(checkFeatures(features), checkFeatures(edgeFeatures), edges.check(features.Rows)); err != nil {
		return nil, err
	}
	if edgeFeatures.Rows != len(edges) || slices.ContainsFunc(edgeFeatures.Data, func(v float32) bool { return v < 0 }) {
		return nil, errors.New("each edge must have a row of features, and none may be negative")
	}
	return &Mask{layout{features, 1, edgeFeatures.Cols}, edges, edgeFeatures}, nil
}

// NonNegative implements [Bounded].
func (m *Mask) NonNegative(y int) []int {
	prices := make([]int, m.more)
	for i := range prices {
		prices[i] = m.Size(y+1) - m.more + i
	}
	return prices
}

// Argmax implements [Structure] by [Graph.Cut]. It is exact if no price is negative.
func (m *Mask) Argmax(v []float32, y int) (Labelling, float32) {
	template, prices := m.split(v, y)
	penalties := responses(matrix.Dense{Rows: 1, Cols: len(prices), Data: prices}, m.edgeFeatures)
	h := m.edges.Cut(responses(template, m.features).Data, penalties.Data)
	return h, m.Score(v, y, h)
}

// Score implements [Structure].
func (m *Mask) Score(v []float32, y int, h Labelling) float32 {
	phi := make([]float32, m.Size(1))
	m.Add(phi, 0, h, 1)
	return simd.Dot(phi, v[m.Size(y):])
}

// Add implements [Structure].
func (m *Mask) Add(v []float32, y int, h Labelling, a float32) {
	template, prices := m.split(v, y)
	for j, label := range h {
		if label == 1 {
			simd.Axpy(template.Data, a, m.features.Row(j))
		}
	}
	for e, edge := range m.edges {
		if h[edge[0]] != h[edge[1]] {
			simd.Axpy(prices, -a, m.edgeFeatures.Row(e))
		}
	}
}
