package latent

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"

	"example.com/kinema/learn/matrix"
)

const (
	// MaxConstraints limits nodes + edges·(2·labels − 1) in [Graph.Relax]. gonum's simplex
	// is dense, and its time grows as about the fourth power of that number.
	MaxConstraints = 300
	// MaxProgrammes limits the linear programmes that one call of [Graph.Relax] solves.
	MaxProgrammes = 64

	// Every vertex of Eq. 14's polytope is degenerate, and there a simplex can cycle. Moving the
	// constraints by about jitter parts the vertices, and leaves the optimal basis optimal.
	jitter = 1e-8
	// precision, as a share of the greatest score, is how close two values must be to count as equal.
	precision = 1e-5
	// whole is the least μ that counts as 1.
	whole = 1 - 1e-4
	// readsPerColumn limits the simplex's work, to many times what it needs.
	readsPerColumn = 50
)

// Relaxed is the answer of [Graph.Relax].
type Relaxed struct {
	Labelling Labelling
	Score     float32
	// Bound is the optimum of Eq. 14, which no labelling beats. Integral is whether it was found at a labelling.
	Bound    float32
	Integral bool
	// Exact is whether the labelling was proved to be the best.
	Exact bool
}

// Relax looks for the labelling h that maximises
//
//	Σ unary[j][h[j]] + Σ over the edges (j, k) of pair[h[j]][h[k]]
//
// by the linear programme of Eq. 14, whose answer on a forest is always a labelling. If the answer is fractional, each
// node takes its heaviest label. The least certain node is then held at each label in turn, heaviest first, wherever the
// bound leaves room for a better labelling. After [MaxProgrammes] the best so far is returned, and is not Exact.
func (g Graph) Relax(unary, pair matrix.Dense) (Relaxed, error) {
	if err := g.checkProgramme(unary.Rows, unary.Cols); err != nil {
		return Relaxed{}, err
	}
	if pair.Rows != unary.Cols || pair.Cols != unary.Cols || !matrix.Finite(unary.Data) || !matrix.Finite(pair.Data) {
		return Relaxed{}, errors.New("there must be a finite score for each label and each pair of labels")
	}
	b := branching{graph: g, unary: unary, pair: pair, unit: math.SmallestNonzeroFloat32}
	for _, score := range slices.Concat(unary.Data, pair.Data) {
		b.unit = max(b.unit, math.Abs(float64(score)))
	}
	b.Labelling, b.Integral, b.Exact = make(Labelling, unary.Rows), true, true
	for j := range b.Labelling {
		b.Labelling[j] = int32(matrix.Argmax(unary.Row(j)))
	}
	b.best = g.score(unary, pair, b.Labelling)
	if b.Bound = float32(b.best); len(g) > 0 {
		b.explore(slices.Repeat(Labelling{free}, unary.Rows))
	}
	b.Score = float32(b.best)
	return b.Relaxed, nil
}

func (g Graph) checkProgramme(nodes, labels int) error {
	if labels < 1 {
		return errors.New("there must be at least one label")
	}
	if n := float64(nodes) + float64(len(g))*(2*float64(labels)-1); n > MaxConstraints {
		return fmt.Errorf("the linear programme would have %.0f constraints, and the limit is %d", n, MaxConstraints)
	}
	return g.check(nodes)
}

// free marks a node that is not held at a label.
const free = -1

// A branching is one run of branch and bound.
type branching struct {
	graph       Graph
	unary, pair matrix.Dense
	unit        float64 // the size of the greatest score

	Relaxed
	best       float64
	programmes int
}

func (b *branching) explore(held Labelling) {
	if b.programmes++; b.programmes > MaxProgrammes {
		b.Exact = false
		return
	}
	mu, bound := b.solve(held)
	if b.programmes == 1 {
		b.Bound, b.Integral = float32(bound), false
	}
	if mu == nil {
		b.Exact = false
		return
	}
	labels, rounded, doubtful, least := b.unary.Cols, make(Labelling, len(held)), free, whole
	for j := range rounded {
		a := floats.MaxIdx(mu[j*labels:][:labels])
		if rounded[j] = int32(a); mu[j*labels+a] < least && held[j] == free {
			doubtful, least = j, mu[j*labels+a]
		}
	}
	if score := b.graph.score(b.unary, b.pair, rounded); score > b.best {
		b.Labelling, b.best = rounded, score
	}
	if doubtful == free {
		b.Integral = b.programmes == 1
		return
	}
	order := make([]int, labels)
	floats.ArgsortStable(mu[doubtful*labels:][:labels], order)
	for _, a := range slices.Backward(order) {
		if bound > b.best+precision*b.unit {
			held[doubtful] = int32(a)
			b.explore(held)
		}
	}
	held[doubtful] = free
}

// solve returns Eq. 14's answer and optimum with some nodes held, or nil and infinity if the simplex fails.
//
// The variables are each node's μ and then each edge's. A node has one constraint. An edge has one for each
// label at each end, less one; the paper's other constraints follow from those, and a simplex cannot have them.
func (b *branching) solve(held Labelling) (mu []float64, optimum float64) {
	nodes, labels, h := b.unary.Rows, b.unary.Cols, b.Labelling
	rows, columns := nodes+len(b.graph)*(2*labels-1), nodes*labels+len(b.graph)*labels*labels
	a, sums, costs := mat.NewDense(rows, columns, nil), make([]float64, rows), make([]float64, 0, columns)
	var basis []int // of the vertex that is the best labelling so far
	for j := range nodes {
		for label, score := range b.unary.Row(j) {
			cost := -float64(score) / b.unit
			if held[j] != free && int(held[j]) != label {
				cost += float64(3 + 2*len(b.graph)) // more than the node and its edges can gain
			}
			a.Set(j, len(costs), 1)
			costs = append(costs, cost)
		}
		sums[j], basis = 1, append(basis, j*labels+int(h[j]))
	}
	for e, edge := range b.graph {
		j, k, first := int(edge[0]), int(edge[1]), nodes+e*(2*labels-1)
		for i, score := range b.pair.Data {
			from, to := i/labels, i%labels
			a.Set(first+from, len(costs), 1)
			a.Set(first+from, j*labels+from, -1)
			if to < labels-1 {
				a.Set(first+labels+to, len(costs), 1)
				a.Set(first+labels+to, k*labels+to, -1)
			}
			if from == int(h[j]) || to == int(h[k]) {
				basis = append(basis, len(costs))
			}
			costs = append(costs, -float64(score)/b.unit)
		}
	}
	random := rand.New(rand.NewPCG(0, 0))
	for _, column := range basis {
		floats.AddScaled(sums, jitter*(1+random.Float64()), mat.Col(nil, column, a))
	}
	const flat = 1e-9 // the least reduced cost that is worth a pivot
	limited := &rationed{a, readsPerColumn * rows * columns}
	least, mu, err := lp.Simplex(costs, limited, sums, flat, basis)
	if err != nil || limited.reads < 0 {
		return nil, math.Inf(1)
	}
	return mu, -least * b.unit
}

// rationed is a matrix that turns to zeros after some reads. gonum's simplex has no limit on
// its pivots, but it reads the entering column in each, and stops with an error if that is zero.
type rationed struct {
	mat.Matrix
	reads int
}

func (r *rationed) At(i, j int) float64 {
	if r.reads--; r.reads < 0 {
		return 0
	}
	return r.Matrix.At(i, j)
}
