package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

func ExampleNormalisedCut() {
	// A triangle and a pair, with one weak link between them.
	graph := cluster.Graph{Weights: [][]float32{
		{0, 1, 1, 0, 0},
		{1, 0, 1, 0, 0},
		{1, 1, 0, 0.1, 0},
		{0, 0, 0.1, 0, 1},
		{0, 0, 0, 1, 0},
	}}
	p, _ := cluster.NormalisedCut(context.Background(), graph, 2, cluster.Options{})
	fmt.Printf("%v %.3f\n", p.Members, p.Cut)
	// Output: [0 0 0 1 1] 0.064
}

// planted returns affinities that are higher among points whose numbers are equal modulo k.
func planted(n, k int, between float32, seed uint64) matrix.Dense {
	random, w := rand.New(rand.NewPCG(seed, 0)), matrix.New(n, n)
	for i := range n {
		for j := range i + 1 {
			v := random.Float32()
			if i%k != j%k {
				v *= between
			}
			w.Row(i)[j], w.Row(j)[i] = v, v
		}
	}
	return w
}

func sparse(w matrix.Dense) cluster.Graph {
	links := make([][]cluster.Link, w.Rows)
	for i, row := range w.RowViews() {
		for j, v := range row {
			if v > 0 {
				links[i] = append(links[i], cluster.Link{To: int32(j), Weight: v})
			}
		}
	}
	return cluster.Join(links)
}

// cutOf is the definition. It is NaN if a cluster is empty.
func cutOf(w matrix.Dense, members []int, k int) (cut float64) {
	leaving, volumes := make([]float64, k), make([]float64, k)
	for i, c := range members {
		for j, v := range w.Row(i) {
			if volumes[c] += float64(v); members[j] != c {
				leaving[c] += float64(v)
			}
		}
	}
	for c := range k {
		cut += leaving[c] / volumes[c]
	}
	return cut
}

func cut(t *testing.T, g cluster.Graph, k int) cluster.Partition {
	t.Helper()
	p, err := cluster.NormalisedCut(t.Context(), g, k, cluster.Options{})
	if err != nil || !p.Converged {
		t.Fatalf("converged: %v, error: %v", p.Converged, err)
	}
	return p
}

// The lowest cut is NP-hard to find, so the method promises only to come near.
func TestCutIsNearBruteForce(t *testing.T) {
	const n = 9
	for seed := range uint64(20) {
		k := 2 + int(seed%2)
		w, lowest, members := planted(n, k, 0.3, seed), math.Inf(1), make([]int, n)
		for code := range int(math.Pow(float64(k), n)) {
			for i := range members {
				members[i], code = code%k, code/k
			}
			if c := cutOf(w, members, k); c < lowest {
				lowest = c
			}
		}
		if p := cut(t, cluster.Graph{Weights: w.RowViews()}, k); p.Cut < lowest-1e-9 || p.Cut > 1.01*lowest {
			t.Errorf("seed %d: the cut is %v, and the lowest %v", seed, p.Cut, lowest)
		}
	}
}

func TestNoSingleMoveLowersTheCut(t *testing.T) {
	for seed := range uint64(5) {
		w := planted(40, 1, 0, seed)
		p := cut(t, sparse(w), 4)
		if got := cutOf(w, p.Members, 4); math.Abs(got-p.Cut) > 1e-9 {
			t.Fatalf("the cut is %v, but %v was reported", got, p.Cut)
		}
		for move := range 40 * 4 {
			moved := slices.Clone(p.Members)
			if moved[move/4] = move % 4; cutOf(w, moved, 4) < p.Cut-1e-9 {
				t.Errorf("seed %d: moving point %d lowers the cut", seed, move/4)
			}
		}
	}
}

func TestPlantedClustersAreFound(t *testing.T) {
	for _, between := range []float32{0, 0.6} { // with 0 the leading eigenvalue is repeated
		w := planted(700, 7, between, 1)
		for _, g := range []cluster.Graph{{Weights: w.RowViews()}, sparse(w)} {
			for i, c := range cut(t, g, 7).Members {
				if c != i%7 {
					t.Fatalf("with %v between clusters, point %d is in cluster %d", between, i, c)
				}
			}
		}
	}
}

func TestChainIsCutEvenlyAndRepeatably(t *testing.T) {
	links := make([][]cluster.Link, 3000)
	for i := range links {
		for j := max(0, i-20); j < i; j++ {
			links[i] = append(links[i], cluster.Link{To: int32(j), Weight: 1})
		}
	}
	p := cut(t, cluster.Join(links), 2)
	if runs, at := slices.Compact(slices.Clone(p.Members)), slices.Index(p.Members, 1-p.Members[0]); len(runs) != 2 || at < 1400 || at > 1600 {
		t.Errorf("%d runs, the first of %d points", len(runs), at)
	}
	if p.Centrality[0] != 10 || p.Centrality[700] != 20 {
		t.Errorf("centralities are %v and %v", p.Centrality[0], p.Centrality[700])
	}
	if again := cut(t, cluster.Join(links), 2); !slices.Equal(again.Members, p.Members) || again.Cut != p.Cut {
		t.Error("a second run differs")
	}
}

func TestCutOnAwkwardGraphs(t *testing.T) {
	for _, w := range []matrix.Dense{matrix.New(1, 1), matrix.New(5, 5), planted(5, 5, 0, 1), planted(5, 1, 0, 1)} {
		for k := 1; k <= w.Rows; k++ {
			if p := cut(t, sparse(w), k); len(slices.Compact(slices.Sorted(slices.Values(p.Members)))) != k {
				t.Errorf("%d clusters were asked for: %v", k, p.Members)
			}
		}
	}
	for _, g := range []cluster.Graph{
		{}, {Weights: [][]float32{{1, 2}}}, {Weights: [][]float32{{-1}}}, {Weights: [][]float32{{float32(math.NaN())}}},
		{Weights: [][]float32{{1}}, To: [][]int32{{1}}}, {Weights: [][]float32{{1}}, To: [][]int32{}},
	} {
		if _, err := cluster.NormalisedCut(t.Context(), g, 1, cluster.Options{}); err == nil {
			t.Errorf("%v was accepted", g)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := cluster.NormalisedCut(ctx, sparse(planted(9, 2, 0.3, 1)), 2, cluster.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
