package latent

import (
	"fmt"

	"example.com/kinema/learn/matrix"
)

// Graph lists edges, each by its two nodes.
type Graph [][2]int32

// Grid returns the graph that joins each cell of an image to those on its right and below it. Cells are numbered row by row.
func Grid(height, width int) Graph {
	var g Graph
	for cell := range height * width {
		if cell%width < width-1 {
			g = append(g, [2]int32{int32(cell), int32(cell + 1)})
		}
		if cell/width < height-1 {
			g = append(g, [2]int32{int32(cell), int32(cell + width)})
		}
	}
	return g
}

func (g Graph) check(nodes int) error {
	for _, edge := range g {
		if j, k := int(edge[0]), int(edge[1]); min(j, k) < 0 || max(j, k) >= nodes || j == k {
			return fmt.Errorf("the edge %v does not join two of the %d nodes", edge, nodes)
		}
	}
	return nil
}

func (g Graph) score(unary, pair matrix.Dense, h Labelling) (sum float64) {
	for j, a := range h {
		sum += float64(unary.Row(j)[a])
	}
	for _, edge := range g {
		sum += float64(pair.Row(int(h[edge[0]]))[h[edge[1]]])
	}
	return sum
}
