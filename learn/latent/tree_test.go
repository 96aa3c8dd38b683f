package latent_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
)

func ExampleTree_Viterbi() {
	chain := latent.Tree{0, 0, 1}
	// The middle node prefers label 1 a little, but neighbours gain from agreeing.
	unary := matrix.Dense{Rows: 3, Cols: 2, Data: []float32{2, 0, 0, 1, 2, 0}}
	agree := matrix.Dense{Rows: 2, Cols: 2, Data: []float32{1, 0, 0, 1}}
	fmt.Println(chain.Viterbi(unary, agree))
	// Output: [0 0 0] 6
}

func randomMatrix(random *rand.Rand, rows, cols int) matrix.Dense {
	m := matrix.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(random.IntN(41) - 20) // whole numbers add exactly, and often tie
	}
	return m
}

// randomShape returns a tree and a number of labels, which is sometimes more than one vector register holds.
func randomShape(random *rand.Rand, trial int) (tree latent.Tree, edges latent.Graph, labels int) {
	nodes, labels := 1+random.IntN(5), 1+random.IntN(4)
	if trial%10 == 0 {
		nodes, labels = 3, 5+random.IntN(16)
	}
	tree, edges = randomTree(random, nodes)
	return tree, edges, labels
}

func TestViterbiEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 300 {
		tree, edges, labels := randomShape(random, trial)
		unary, pair := randomMatrix(random, len(tree), labels), randomMatrix(random, labels, labels)
		h, got := tree.Viterbi(clone(unary), pair)
		requireBest(t, labellings(len(tree), 0, labels), fieldScore(edges, unary, pair), h, got)
	}
}

func TestSpanningTreeIsMinimal(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	distance := func(a, b complex64) float32 { return real(a-b)*real(a-b) + imag(a-b)*imag(a-b) }
	for range 100 {
		points := make([]complex64, 1+random.IntN(12))
		complete := simple.NewWeightedUndirectedGraph(0, math.Inf(1))
		for i := range points {
			points[i] = complex(float32(random.IntN(9)), float32(random.IntN(9)))
			for j := range i {
				complete.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(i), T: simple.Node(j), W: float64(distance(points[i], points[j]))})
			}
		}
		tree, length := latent.SpanningTree(points, distance), 0.0
		for j := 1; j < len(tree); j++ {
			if int(tree[j]) >= j {
				t.Fatalf("node %d comes before its parent in %v", j, tree)
			}
			length += float64(distance(points[j], points[tree[j]]))
		}
		if want := path.Kruskal(simple.NewWeightedUndirectedGraph(0, math.Inf(1)), complete); length != want {
			t.Fatalf("length %v, Kruskal's %v", length, want)
		}
	}
}
