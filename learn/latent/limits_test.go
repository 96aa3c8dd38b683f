package latent_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
)

func TestDegenerateScoresEndWithAnAnswer(t *testing.T) {
	random, inf := rand.New(rand.NewPCG(10, 10)), float32(math.Inf(1))
	odd := []float32{0, 1, -1, 1e-44, 3e38, -3e38, inf, -inf, inf - inf}
	for trial := range 600 {
		nodes, labels := random.IntN(5), 1+random.IntN(3)
		fill := func(rows, cols int) matrix.Dense {
			m := matrix.New(rows, cols)
			for i := range m.Data {
				m.Data[i] = odd[random.IntN(1+trial%len(odd))]
			}
			return m
		}
		g := randomGraph(random, nodes)
		g = append(g, g[:len(g)/2]...) // some edges twice
		unary, pair := fill(nodes, labels), fill(labels, labels)
		found, err := g.Relax(unary, pair)
		if finite := matrix.Finite(unary.Data) && matrix.Finite(pair.Data); finite != (err == nil) || finite && (!found.Exact || len(found.Labelling) != nodes) {
			t.Fatalf("%v, %v, %v: %+v, %v", g, unary, pair, found, err)
		}
		if len(g.Cut(fill(1, nodes).Data, fill(1, len(g)).Data)) != nodes || len(latent.Match(unary)) != nodes {
			t.Fatal("a labelling has the wrong length")
		}
		w := fill(1, 2).Data
		spring := latent.Spring{Pull: w[0], Stiffness: w[1]}
		if h, _ := (latent.Tree{0, 0}).Place(fill(2, 6), 3, [][2]latent.Spring{{}, {spring, spring}}); slices.Min(h) < 0 || slices.Max(h) > 5 {
			t.Fatalf("the cells %v are off the grid", h)
		}
	}
}

func TestRelaxSaysWhenItGivesUp(t *testing.T) {
	// Each triangle can have only two of its three edges cut, but the programme cuts all three.
	var g latent.Graph
	for j := int32(0); j < 18; j += 3 {
		g = append(g, [2]int32{j, j + 1}, [2]int32{j + 1, j + 2}, [2]int32{j + 2, j})
	}
	unary, differ := matrix.New(18, 2), matrix.Dense{Rows: 2, Cols: 2, Data: []float32{0, 1, 1, 0}}
	got, err := g.Relax(unary, differ)
	if err != nil || got.Exact || got.Integral || !near(got.Bound, 18) || got.Score != 12 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestCutEqualsRelaxOnAGrid(t *testing.T) {
	random, g := rand.New(rand.NewPCG(11, 11)), latent.Grid(5, 5)
	gain, unary := randomScores(random, 2, 1, 25).Data, matrix.New(25, 2)
	for j, value := range gain {
		unary.Row(j)[1] = value
	}
	want, err := g.Relax(unary, matrix.Dense{Rows: 2, Cols: 2, Data: []float32{0, -0.3, -0.3, 0}})
	if got := g.Cut(gain, slices.Repeat([]float32{0.3}, len(g))); err != nil || !want.Integral || !slices.Equal(got, want.Labelling) {
		t.Errorf("the cut is %v, and the programme gives %+v, %v", got, want, err)
	}
}

func TestSumProductStaysFiniteOnExtremeScores(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 12))
	for range 50 {
		tree, _ := randomTree(random, 64)
		unary, pair, counts := randomMatrix(random, 64, 5), randomMatrix(random, 5, 5), make([]float32, 25)
		simd.Affine(unary.Data, 100, unary.Data, 0)
		simd.Affine(pair.Data, 100, pair.Data, 0)
		var edges float32
		sum := tree.SumProduct(unary, pair, counts)
		for _, count := range counts {
			edges += count
		}
		if !matrix.Finite(append(unary.Data, sum)) || !near(edges, 63) {
			t.Fatalf("the sum is %v, over %v edges", sum, edges)
		}
	}
}

func TestImpossibleStructuresAreRefused(t *testing.T) {
	four, edge, one := matrix.New(4, 2), latent.Graph{{0, 1}}, matrix.New(1, 1)
	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"no labels":        failure(latent.NewField(four, edge, 0)),
		"a stray edge":     failure(latent.NewField(four, latent.Graph{{0, 4}}, 2)),
		"a loop":           failure(latent.NewField(four, latent.Graph{{1, 1}}, 2)),
		"a large field":    failure(latent.NewField(matrix.New(100, 1), latent.Grid(10, 10), 2)),
		"negative edges":   failure(latent.NewMask(four, edge, matrix.Dense{Rows: 1, Cols: 1, Data: []float32{-1}})),
		"too few edges":    failure(latent.NewMask(four, nil, one)),
		"no slots":         failure(latent.NewMatching(four, 0)),
		"NaN":              failure(latent.NewMatching(matrix.Dense{Rows: 1, Cols: 1, Data: []float32{float32(math.NaN())}}, 1)),
		"a short matrix":   failure(latent.NewMatching(matrix.Dense{Rows: 1, Cols: 1}, 1)),
		"a ragged grid":    failure(latent.NewConstellation(four, 3, latent.Tree{0}, make([]image.Point, 1))),
		"a later parent":   failure(latent.NewConstellation(four, 2, latent.Tree{0, 1}, make([]image.Point, 2))),
		"no place of rest": failure(latent.NewConstellation(four, 2, latent.Tree{0, 0}, nil)),
	} {
		if err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
