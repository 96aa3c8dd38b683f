package latent

import (
	"errors"
	"math"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Unmatched is the label of a row or a slot that is matched to nothing.
const Unmatched = -1

// Match returns the column of each row in the matching with the greatest total score. No column is used
// twice, and a row that would gain nothing is [Unmatched]. It is the Hungarian method, in O(rows² · max(rows, columns)).
func Match(scores matrix.Dense) Labelling {
	// Every row gets a column, and those that are worth nothing, or were made up, are dropped at the end.
	gain := func(row, column int) float64 {
		if column < scores.Cols && scores.Row(row)[column] > 0 {
			return float64(min(scores.Row(row)[column], math.MaxFloat32))
		}
		return 0
	}
	columns := max(scores.Rows, scores.Cols)
	start := columns // one more column, which holds the row that is being added
	owner, previous := slices.Repeat([]int{Unmatched}, columns+1), make([]int, columns)
	rowPrice, columnPrice := make([]float64, scores.Rows), make([]float64, columns+1)
	for row := range scores.Rows {
		// Grow a tree of shortest alternating paths until it reaches a free column.
		slack, reached := slices.Repeat([]float64{math.Inf(1)}, columns+1), make([]bool, columns+1)
		at := start
		for owner[start] = row; owner[at] != Unmatched; {
			reached[at] = true
			nearest := start
			for c := range columns {
				if reached[c] {
					continue
				}
				if s := rowPrice[owner[at]] + columnPrice[c] - gain(owner[at], c); s < slack[c] {
					slack[c], previous[c] = s, at
				}
				if slack[c] < slack[nearest] {
					nearest = c
				}
			}
			step := slack[nearest]
			for c, inTree := range reached {
				if inTree {
					rowPrice[owner[c]] -= step
					columnPrice[c] += step
				} else {
					slack[c] -= step
				}
			}
			at = nearest
		}
		for ; at != start; at = previous[at] {
			owner[at] = owner[previous[at]]
		}
	}
	h := slices.Repeat(Labelling{Unmatched}, scores.Rows)
	for column, row := range owner[:columns] {
		if row != Unmatched && gain(row, column) > 0 {
			h[row] = int32(column)
		}
	}
	return h
}

// Matching is the [Structure] of a correspondence between a class's slots and an example's items, which have no order.
// A labelling gives each slot an item of its own, or [Unmatched]. Each class's weights are a template for each slot.
type Matching struct{ layout }

// NewMatching returns the matching whose items are the rows of features. Examples may differ in their number of items.
func NewMatching(features matrix.Dense, slots int) (*Matching, error) {
	if slots < 1 {
		return nil, errors.New("there must be at least one slot")
	}
	if err := checkFeatures(features); err != nil {
		return nil, err
	}
	return &Matching{layout{features, slots, 0}}, nil
}

// Argmax implements [Structure] by [Match].
func (m *Matching) Argmax(v []float32, y int) (Labelling, float32) {
	templates, _ := m.split(v, y)
	h := Match(responses(templates, m.features))
	return h, m.Score(v, y, h)
}

// Score implements [Structure].
func (m *Matching) Score(v []float32, y int, h Labelling) (sum float32) {
	templates, _ := m.split(v, y)
	for slot, item := range h {
		if item != Unmatched {
			sum += simd.Dot(templates.Row(slot), m.features.Row(int(item)))
		}
	}
	return sum
}

// Add implements [Structure].
func (m *Matching) Add(v []float32, y int, h Labelling, a float32) {
	templates, _ := m.split(v, y)
	for slot, item := range h {
		if item != Unmatched {
			simd.Axpy(templates.Row(slot), a, m.features.Row(int(item)))
		}
	}
}
