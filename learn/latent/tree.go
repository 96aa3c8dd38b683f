package latent

import (
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Tree gives each node's parent, which comes before it. Node 0 is the root, and its entry is ignored.
type Tree []int32

// SpanningTree returns the minimum spanning tree of the nodes, by Prim's
// algorithm, and reorders them so that each parent comes before its children.
func SpanningTree[T any](nodes []T, distance func(a, b T) float32) Tree {
	tree := make(Tree, len(nodes))
	reach := make([]float32, len(nodes)) // from each node outside the tree to its parent-to-be
	for joined := 1; joined < len(nodes); joined++ {
		nearest := joined
		for j := joined; j < len(nodes); j++ {
			if d := distance(nodes[joined-1], nodes[j]); joined == 1 || d < reach[j] {
				reach[j], tree[j] = d, int32(joined-1)
			}
			if reach[j] < reach[nearest] {
				nearest = j
			}
		}
		nodes[joined], nodes[nearest] = nodes[nearest], nodes[joined]
		reach[joined], reach[nearest] = reach[nearest], reach[joined]
		tree[joined], tree[nearest] = tree[nearest], tree[joined]
	}
	return tree
}

// Viterbi returns the labelling h that maximises
//
//	Σ unary[j][h[j]] + Σ pair[h[j]][h[parent of j]],
//
// and that maximum. unary has a row for each node and is overwritten.
func (t Tree) Viterbi(unary, pair matrix.Dense) (Labelling, float32) {
	for j := len(t) - 1; j > 0; j-- {
		simd.MaxPlus(unary.Row(int(t[j])), unary.Row(j), pair.Data)
	}
	h := make(Labelling, len(t))
	h[0] = int32(matrix.Argmax(unary.Row(0)))
	// Finding each child's best label again, for its parent's one label, is cheaper than recording them all.
	for j := 1; j < len(t); j++ {
		scores, column := unary.Row(j), pair.Data[h[t[j]]:]
		for a := range scores {
			scores[a] += column[a*pair.Cols]
		}
		h[j] = int32(matrix.Argmax(scores))
	}
	return h, unary.Data[h[0]]
}
