package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// graphRows is how many of a graph's rows one core takes at a time.
const graphRows = 512

// Graph holds the affinities among some points. They are symmetric, finite and not negative.
type Graph struct {
	// Weights has a row of affinities for each point.
	Weights [][]float32
	// To says which point each weight leads to, none twice in a row. It is nil if every row has a weight for every point.
	To [][]int32
}

// Link is an affinity to a point.
type Link struct {
	To     int32
	Weight float32
}

// Join returns the graph of each point's links, such as those to its nearest neighbours. It is made
// symmetric by taking the mean of the two directions, so a link that is not returned counts half.
func Join(links [][]Link) Graph {
	both := make([][]Link, len(links))
	for i, row := range links {
		for _, l := range row {
			both[i] = append(both[i], l)
			both[l.To] = append(both[l.To], Link{int32(i), l.Weight})
		}
	}
	g := Graph{Weights: make([][]float32, len(links)), To: make([][]int32, len(links))}
	for i, row := range both {
		slices.SortFunc(row, func(a, b Link) int { return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.Weight, b.Weight)) })
		for k, l := range row {
			if k == 0 || l.To != row[k-1].To {
				g.To[i], g.Weights[i] = append(g.To[i], l.To), append(g.Weights[i], 0)
			}
			g.Weights[i][len(g.To[i])-1] += l.Weight / 2
		}
	}
	return g
}

// degrees returns the sum of each point's affinities, or what is wrong with the graph. It takes symmetry on trust.
func (g Graph) degrees() ([]float64, error) {
	n := len(g.Weights)
	if g.To != nil && len(g.To) != n {
		return nil, errors.New("the graph's links and weights differ in number")
	}
	degrees := make([]float64, n)
	for i, row := range g.Weights {
		if g.To == nil && len(row) != n || g.To != nil &&
			(len(row) != len(g.To[i]) || slices.ContainsFunc(g.To[i], func(j int32) bool { return j < 0 || int(j) >= n })) {
			return nil, fmt.Errorf("the affinities of point %d do not match the points", i)
		}
		for _, w := range row {
			if !(w >= 0 && w <= largest) {
				return nil, fmt.Errorf("point %d has the affinity %g, which is not from 0 to %g", i, w, largest)
			}
		}
		g.addRow(degrees, i, 1)
	}
	return degrees, nil
}

// multiplier returns the operator that multiplies by the affinities, with each row and column times its point's scale.
func (g Graph) multiplier(ctx context.Context, scale []float32) operator {
	n := len(scale)
	var in, out []float32
	return func(products, vectors matrix.Dense) error {
		for i := range vectors.Rows {
			simd.Mul(products.Row(i)[:n], vectors.Row(i), scale)
		}
		// A sparse graph takes the vectors point by point, so that one instruction serves a link in all of them.
		scaled, width := products.RowViews(), simd.Whole(vectors.Rows)
		in, out = slices.Grow(in[:0], n*width)[:n*width], slices.Grow(out[:0], n*width)[:n*width]
		if g.To != nil {
			simd.Transpose(in, width, scaled, 0, n)
		} else {
			width = vectors.Rows
		}
		sums := matrix.Dense{Rows: n, Cols: width, Data: out[:n*width]}
		err := parallel.For(ctx, (n+graphRows-1)/graphRows, func(share int) error {
			from, to := share*graphRows, min(n, (share+1)*graphRows)
			if g.To == nil {
				simd.DotBlock(out[from*width:], g.Weights[from:to], scaled, n)
			}
			for i := from; i < to && g.To != nil; i++ {
				simd.Collect(sums.Row(i), in, g.To[i], g.Weights[i])
			}
			return nil
		})
		for v, product := range scaled {
			for i, factor := range scale {
				product[i] = factor * out[i*width+v]
			}
		}
		return err
	}
}

// addRow adds a multiple of point i's affinities to sums, which has a value for each point.
func (g Graph) addRow(sums []float64, i int, factor float64) {
	if g.To == nil {
		simd.AddRows(sums, g.Weights[i:i+1], []float64{factor})
		return
	}
	for k, j := range g.To[i] {
		sums[j] += factor * float64(g.Weights[i][k])
	}
}

// self returns a point's affinity to itself.
func (g Graph) self(i int) float64 {
	at := i
	if g.To != nil {
		if at = slices.Index(g.To[i], int32(i)); at < 0 {
			return 0
		}
	}
	return float64(g.Weights[i][at])
}
