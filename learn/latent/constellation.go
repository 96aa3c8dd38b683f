package latent

import (
	"errors"
	"fmt"
	"image"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Constellation is the [Structure] of a deformable model: a tree of parts, held to their parents by springs.
// A labelling gives each part's cell on a grid. Each class's weights are a template for each part and then, for
// each part but the root, the Pull and Stiffness of its [Spring] across and of its spring down.
//
// It is [Bounded]: no stiffness is negative, for that would drive a part to the grid's far corner.
type Constellation struct {
	layout
	width int
	tree  Tree
	rest  []image.Point
}

// springWeights is the number of weights in a part's two springs.
const springWeights = 4

// NewConstellation returns the constellation on a grid of that width, whose cells have the rows
// of features. rest says where each part lies from its parent when its springs are at rest.
func NewConstellation(features matrix.Dense, width int, tree Tree, rest []image.Point) (*Constellation, error) {
	if err := checkFeatures(features); err != nil {
		return nil, err
	}
	if width < 1 || features.Rows == 0 || features.Rows%width != 0 {
		return nil, fmt.Errorf("%d cells do not make a grid of width %d", features.Rows, width)
	}
	if len(tree) == 0 || len(rest) != len(tree) {
		return nil, errors.New("there must be at least one part, and a place of rest for each")
	}
	for j := 1; j < len(tree); j++ {
		if tree[j] < 0 || int(tree[j]) >= j {
			return nil, fmt.Errorf("the parent of part %d must be an earlier part", j)
		}
	}
	return &Constellation{layout{features, len(tree), springWeights * (len(tree) - 1)}, width, tree, rest}, nil
}

// NonNegative implements [Bounded].
func (c *Constellation) NonNegative(y int) (stiffnesses []int) {
	for i := c.Size(y+1) - c.more + 1; i < c.Size(y+1); i += 2 {
		stiffnesses = append(stiffnesses, i)
	}
	return stiffnesses
}

// Argmax implements [Structure] by [Tree.Place].
func (c *Constellation) Argmax(v []float32, y int) (Labelling, float32) {
	templates, weights := c.split(v, y)
	springs := make([][2]Spring, len(c.tree))
	for j := 1; j < len(springs); j++ {
		w := weights[springWeights*(j-1):]
		springs[j] = [2]Spring{{c.rest[j].X, w[0], w[1]}, {c.rest[j].Y, w[2], w[3]}}
	}
	return c.tree.Place(responses(templates, c.features), c.width, springs)
}

// stretch returns the features that the weights of part j's springs multiply.
func (c *Constellation) stretch(h Labelling, j int) []float32 {
	cell, parent := int(h[j]), int(h[c.tree[j]])
	x, y := float32(cell%c.width-parent%c.width-c.rest[j].X), float32(cell/c.width-parent/c.width-c.rest[j].Y)
	return []float32{x, -x * x, y, -y * y}
}

// Score implements [Structure].
func (c *Constellation) Score(v []float32, y int, h Labelling) (sum float32) {
	templates, weights := c.split(v, y)
	for j, cell := range h {
		if sum += simd.Dot(templates.Row(j), c.features.Row(int(cell))); j > 0 {
			sum += simd.Dot(c.stretch(h, j), weights[springWeights*(j-1):])
		}
	}
	return sum
}

// Add implements [Structure].
func (c *Constellation) Add(v []float32, y int, h Labelling, a float32) {
	templates, weights := c.split(v, y)
	for j, cell := range h {
		if simd.Axpy(templates.Row(j), a, c.features.Row(int(cell))); j > 0 {
			simd.Axpy(weights[springWeights*(j-1):][:springWeights], a, c.stretch(h, j))
		}
	}
}
