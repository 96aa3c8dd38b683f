package metrics

import (
	"context"
	"math"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// Doubt is the evidence against a row's label.
type Doubt struct {
	// Rival is the likeliest other class.
	Rival int
	// Strength is at most 1, and above 0 if the rival is likelier than the label.
	Strength float64
}

// Serious reports whether the label deserves a second look.
func (d Doubt) Serious() bool { return d.Strength >= 0.5 }

// DoubtOf returns by how much another class's probability exceeds the label's. To say anything
// of the label, the probabilities must come from a model that was not trained on the row.
func DoubtOf(probabilities []float32, label int) Doubt {
	d := Doubt{Strength: math.Inf(-1)}
	for class, p := range probabilities {
		if lead := float64(p - probabilities[label]); class != label && lead > d.Strength {
			d = Doubt{class, lead}
		}
	}
	return d
}

// NeighbourDoubts judges each row's label with no model: by how much closer, in squared distance, the row is
// to another class than to the rest of its own. The distance to a class is that to its second nearest
// row, so that one wrong label casts no doubt on its neighbours. A class with under three rows is never doubted.
func NeighbourDoubts(ctx context.Context, rows [][]float32, labels []int, classes int) ([]Doubt, error) {
	const batch = 64 // repays reading all the rows
	doubts := make([]Doubt, len(rows))
	return doubts, parallel.For(ctx, (len(rows)+batch-1)/batch, func(b int) error {
		some := rows[b*batch : min((b+1)*batch, len(rows))]
		distances := matrix.New(len(some), len(rows))
		kernel.Block(distances, kernel.L2, some, rows, nil, nil)
		for k, toRows := range distances.RowViews() {
			doubts[b*batch+k] = neighbourDoubt(toRows, b*batch+k, labels, classes)
		}
		return nil
	})
}

func neighbourDoubt(distances []float32, row int, labels []int, classes int) (d Doubt) {
	far := math.Inf(1)
	nearest := make([]struct{ first, second float64 }, classes)
	for class := range nearest {
		nearest[class].first, nearest[class].second = far, far
	}
	for j, distance := range distances {
		if n, x := &nearest[labels[j]], float64(distance); j != row {
			n.first, n.second = min(n.first, x), min(n.second, max(n.first, x))
		}
	}
	own := nearest[labels[row]].second
	for class, n := range nearest {
		if strength := 1 - n.second/own; own < far && strength > d.Strength {
			d = Doubt{class, strength}
		}
	}
	return d
}
