package latent_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
)

// labellings returns every way to give each node one of the labels from first up to but not including end.
func labellings(nodes, first, end int) (all []latent.Labelling) {
	for _, labels := range combin.Cartesian(slices.Repeat([]int{end - first}, nodes)) {
		h := make(latent.Labelling, nodes)
		for j, label := range labels {
			h[j] = int32(first + label)
		}
		all = append(all, h)
	}
	return all
}

func matchings(rows, columns int) []latent.Labelling {
	return slices.DeleteFunc(labellings(rows, latent.Unmatched, columns), func(h latent.Labelling) bool {
		used := slices.DeleteFunc(slices.Sorted(slices.Values(h)), func(c int32) bool { return c == latent.Unmatched })
		return len(slices.Compact(used)) < len(used)
	})
}

// requireBest fails unless h is one of all, and it attains the best of their scores, as claimed.
func requireBest(t *testing.T, all []latent.Labelling, score func(latent.Labelling) float32, h latent.Labelling, claimed float32) {
	t.Helper()
	best := float32(math.Inf(-1))
	for _, other := range all {
		best = max(best, score(other))
	}
	allowed := slices.ContainsFunc(all, func(other latent.Labelling) bool { return slices.Equal(h, other) })
	if !allowed || !near(claimed, best) || !near(score(h), best) {
		t.Fatalf("%v claims %v and attains %v; the best is %v", h, claimed, score(h), best)
	}
}

func near(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-4*max(1, math.Abs(float64(b))) }

// randomScores returns in turn whole numbers, numbers that nearly all tie, and real numbers.
func randomScores(random *rand.Rand, trial, rows, cols int) matrix.Dense {
	m := randomMatrix(random, rows, cols)
	for i, v := range m.Data {
		m.Data[i] = []float32{v, float32(int(v) / 15), float32(random.NormFloat64())}[trial%3]
	}
	return m
}

func randomGraph(random *rand.Rand, nodes int) (g latent.Graph) {
	for j := range int32(nodes) {
		for k := range j {
			if random.IntN(4) > 0 {
				g = append(g, [][2]int32{{j, k}, {k, j}}[random.IntN(2)])
			}
		}
	}
	return g
}

func randomTree(random *rand.Rand, nodes int) (tree latent.Tree, edges latent.Graph) {
	tree = make(latent.Tree, nodes)
	for j := int32(1); j < int32(nodes); j++ {
		tree[j] = random.Int32N(j)
		edges = append(edges, [2]int32{j, tree[j]})
	}
	return tree, edges
}

func fieldScore(g latent.Graph, unary, pair matrix.Dense) func(latent.Labelling) float32 {
	return func(h latent.Labelling) (sum float32) {
		for j, label := range h {
			sum += unary.Row(j)[label]
		}
		for _, edge := range g {
			sum += pair.Row(int(h[edge[0]]))[h[edge[1]]]
		}
		return sum
	}
}

func TestRelaxIsIntegralOnTreesAndEqualsViterbi(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for trial := range 200 {
		nodes, labels := 1+random.IntN(7), 1+random.IntN(4)
		tree, edges := randomTree(random, nodes)
		unary, pair := randomScores(random, trial, nodes, labels), randomScores(random, trial, labels, labels)
		got, err := edges.Relax(unary, pair)
		attained := fieldScore(edges, unary, pair)(got.Labelling)
		h, want := tree.Viterbi(unary, pair)
		if err != nil || !got.Integral || !got.Exact || !near(got.Bound, want) || !near(attained, want) || trial%3 == 2 && !slices.Equal(h, got.Labelling) {
			t.Fatalf("%+v, %v; Viterbi finds %v with %v", got, err, h, want)
		}
	}
}

func TestRelaxEqualsBruteForce(t *testing.T) {
	random, fractional := rand.New(rand.NewPCG(4, 4)), 0
	for trial := range 200 {
		nodes, labels := 2+random.IntN(4), 2+random.IntN(2)
		g, unary, pair := randomGraph(random, nodes), randomScores(random, trial, nodes, labels), randomScores(random, trial, labels, labels)
		for label := range labels * (trial % 2) {
			pair.Row(label)[label] -= 10 // neighbours that repel make fractional answers
		}
		got, err := g.Relax(unary, pair)
		if err != nil || !got.Exact || got.Bound < got.Score-1e-3 || got.Integral && !near(got.Bound, got.Score) {
			t.Fatalf("%+v, %v", got, err)
		}
		requireBest(t, labellings(nodes, 0, labels), fieldScore(g, unary, pair), got.Labelling, got.Score)
		if !got.Integral {
			fractional++
		}
	}
	if fractional < 30 {
		t.Errorf("only %d answers were fractional", fractional)
	}
}

func TestCutEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for trial := range 400 {
		nodes := 1 + random.IntN(9)
		g := randomGraph(random, nodes)
		gain, penalty := randomScores(random, trial, 1, nodes).Data, randomScores(random, trial, 1, len(g)).Data
		score := func(h latent.Labelling) (sum float32) {
			for j, label := range h {
				sum += gain[j] * float32(label)
			}
			for e, edge := range g {
				if h[edge[0]] != h[edge[1]] {
					sum -= max(penalty[e], 0)
				}
			}
			return sum
		}
		h := g.Cut(gain, penalty)
		requireBest(t, labellings(nodes, 0, 2), score, h, score(h))
	}
}

func TestMatchEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for trial := range 300 {
		scores := randomScores(random, trial, 1+random.IntN(5), random.IntN(6))
		score := func(h latent.Labelling) (sum float32) {
			for row, column := range h {
				if column != latent.Unmatched {
					sum += scores.Row(row)[column]
				}
			}
			return sum
		}
		h := latent.Match(scores)
		requireBest(t, matchings(scores.Rows, scores.Cols), score, h, score(h))
	}
}

func TestPlaceEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for trial := range 400 {
		parts := 1 + random.IntN(4)
		side := []int{9, 9, 4, 3}[parts-1]
		width, height := 1+random.IntN(side), 1+random.IntN(side)
		tree, _ := randomTree(random, parts)
		unary, springs := randomScores(random, trial, parts, width*height), make([][2]latent.Spring, parts)
		for j := range springs {
			for axis := range 2 {
				w := randomScores(random, trial, 1, 2).Data // stiffness of either sign, and 0
				springs[j][axis] = latent.Spring{Rest: random.IntN(7) - 3, Pull: w[0] / 4, Stiffness: w[1] / 8}
			}
			for cell := 0; trial%5 == 0 && cell < unary.Cols; cell++ {
				if cell != j%unary.Cols && random.IntN(2) == 0 {
					unary.Row(j)[cell] = float32(math.Inf(-1))
				}
			}
		}
		score := func(h latent.Labelling) (sum float32) {
			for j, cell := range h {
				sum += unary.Row(j)[cell]
				from, to := int(h[tree[j]]), int(cell)
				for axis, d := range []int{to%width - from%width, to/width - from/width} {
					if s := springs[j][axis]; j > 0 {
						sum += s.Pull*float32(d-s.Rest) - s.Stiffness*float32((d-s.Rest)*(d-s.Rest))
					}
				}
			}
			return sum
		}
		h, got := tree.Place(clone(unary), width, springs)
		requireBest(t, labellings(parts, 0, width*height), score, h, got)
	}
}

func clone(m matrix.Dense) matrix.Dense {
	m.Data = slices.Clone(m.Data)
	return m
}

func TestSumProductEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for trial := range 200 {
		tree, edges, labels := randomShape(random, trial)
		nodes := len(tree)
		unary, pair := randomScores(random, trial, nodes, labels), randomScores(random, trial, labels, labels)
		simd.Affine(pair.Data, 0.5, pair.Data, 3)
		all := labellings(nodes, 0, labels)
		scores := make([]float64, len(all))
		for i, h := range all {
			scores[i] = float64(fieldScore(edges, unary, pair)(h))
		}
		want, wantNodes, wantCounts := floats.LogSumExp(scores), matrix.New(nodes, labels), matrix.New(labels, labels)
		for i, h := range all {
			p := float32(math.Exp(scores[i] - want))
			for j, label := range h {
				if wantNodes.Row(j)[label] += p; j > 0 {
					wantCounts.Row(int(label))[h[tree[j]]] += p
				}
			}
		}
		counts := make([]float32, labels*labels)
		alone, got := tree.SumProduct(clone(unary), pair, nil), tree.SumProduct(unary, pair, counts)
		if alone != got || !near(got, float32(want)) || !slices.EqualFunc(unary.Data, wantNodes.Data, near) || !slices.EqualFunc(counts, wantCounts.Data, near) {
			t.Fatalf("got %v, %v, %v; want %v, %v, %v", got, unary.Data, counts, want, wantNodes.Data, wantCounts.Data)
		}
	}
}

func TestEachStructureAgreesWithItsFeatures(t *testing.T) {
	const classes = 3
	random := rand.New(rand.NewPCG(9, 9))
	for trial := range 40 {
		features, g := randomScores(random, 2, 4, 3), randomGraph(random, 4)
		tree, _ := randomTree(random, 3)
		edgeFeatures := randomScores(random, 2, len(g), 2)
		simd.Mul(edgeFeatures.Data, edgeFeatures.Data, edgeFeatures.Data)
		for _, c := range []struct {
			sized
			all []latent.Labelling
		}{
			{must(latent.NewField(features, g, 3)), labellings(4, 0, 3)},
			{must(latent.NewMask(features, g, edgeFeatures)), labellings(4, 0, 2)},
			{must(latent.NewMatching(features, 3)), matchings(3, 4)},
			{must(latent.NewConstellation(features, 2, tree, []image.Point{{}, {1, 0}, {-1, 2}})), labellings(3, 0, 4)},
		} {
			v, y := randomScores(random, 2, 1, c.Size(classes)).Data, trial%classes
			if bounded, ok := c.sized.(latent.Bounded); ok {
				for _, i := range bounded.NonNegative(y) {
					v[i] = max(v[i], 0)
				}
			}
			product := func(h latent.Labelling) float32 {
				phi := make([]float32, len(v))
				c.Add(phi, y, h, 2)
				if got, want := c.Score(v, y, h), simd.Dot(v, phi)/2; !near(got, want) {
					t.Fatalf("%T: Score is %v, but v·φ is %v", c.sized, got, want)
				}
				return simd.Dot(v, phi) / 2
			}
			h, score := c.Argmax(v, y)
			requireBest(t, c.all, product, h, score)
		}
	}
}
