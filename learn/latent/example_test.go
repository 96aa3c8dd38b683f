package latent_test

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"

	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
)

// sized is what the structures of this package have in common.
type sized interface {
	latent.Structure
	Size(classes int) int
}

// A task makes synthetic examples of two classes.
type task struct {
	draw func(random *rand.Rand, class int) (features matrix.Dense, hidden sized)
	// first has one class's weights for the first labellings. Both classes get them, so they give nothing away.
	first []float32
	cost  float64
}

// examples returns examples whose root vector has all their features, and a constant.
func (k task) examples(random *rand.Rand, n int, withHidden bool) []mmhcrf.Example {
	examples := make([]mmhcrf.Example, n)
	for i := range examples {
		features, hidden := k.draw(random, i%2)
		examples[i] = mmhcrf.Example{Root: [][]float32{features.Data, {1}}, Class: i % 2}
		if withHidden {
			examples[i].Hidden = hidden
		}
	}
	return examples
}

// train fits a classifier to 100 examples, and returns its accuracy on 200 others.
func (k task) train(seed uint64, withHidden bool) (*mmhcrf.State, float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	training := k.examples(random, 100, withHidden)
	first := mmhcrf.Weights{Root: matrix.New(2, len(training[0].Root[0])+1), Latent: slices.Repeat(k.first, 2)}
	state := must(mmhcrf.Train(context.Background(), training, first, mmhcrf.Options{Cost: k.cost}))

	right := 0
	for _, x := range k.examples(random, 200, withHidden) {
		if state.Weights.Infer(&x, x.Class).Score > state.Weights.Infer(&x, 1-x.Class).Score {
			right++
		}
	}
	return state, float64(right) / 200
}

func (k task) compare() {
	state, with := k.train(1, true)
	_, without := k.train(1, false)
	fmt.Printf("%s; over 90%% right with latent variables: %v, and without: %v\n", state.Status, with > 0.9, without > 0.9)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noise(random *rand.Rand, rows, cols int, deviation float64) matrix.Dense {
	m := matrix.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(deviation * random.NormFloat64())
	}
	return m
}

// rings are five beads, each light or dark. They are all alike in class 0, and alternate as far as they can in class 1.
// The ring is odd, so the linear programme's answer for class 1 can be fractional.
var rings = task{first: []float32{1, -1, 0, 0, 0, 0}, cost: 0.1, draw: func(random *rand.Rand, class int) (matrix.Dense, sized) {
	beads := noise(random, 5, 1, 0.4)
	shade, start := float32(2*random.IntN(2)-1), random.IntN(5)
	for j := range 5 {
		beads.Data[(start+j)%5] += shade
		shade *= float32(1 - 2*class)
	}
	return beads, must(latent.NewField(beads, latent.Graph{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 0}}, 2))
}}

func ExampleField() {
	rings.compare()
	// Output: converged; over 90% right with latent variables: true, and without: false
}

// blobs are images with nine bright pixels: a square in class 0, which may wrap round the border, and scattered in class 1.
var blobs = task{first: []float32{1, -0.5, 0}, cost: 0.1, draw: func(random *rand.Rand, class int) (matrix.Dense, sized) {
	const side = 8
	pixels := noise(random, side*side, 2, 0.15)
	for j := range pixels.Rows {
		pixels.Row(j)[1] = 1 // a constant, so that the template can set a threshold
	}
	bright, x, y := random.Perm(side * side)[:9], random.IntN(side), random.IntN(side)
	for i, j := range bright {
		if class == 0 {
			j = (y+i/3)%side*side + (x+i%3)%side
		}
		pixels.Row(j)[0]++
	}
	grid := latent.Grid(side, side)
	ones := matrix.Dense{Rows: len(grid), Cols: 1, Data: slices.Repeat([]float32{1}, len(grid))}
	return pixels, must(latent.NewMask(pixels, grid, ones))
}}

func ExampleMask() {
	blobs.compare()
	// Output: converged; over 90% right with latent variables: true, and without: false
}

// bundles are six arrows in no order. Both classes have all four directions, and their arrows sum to
// nothing, but class 0 has two to the left and two to the right, and class 1 has two up and two down.
var bundles = task{first: slices.Repeat([]float32{1, 0, -1, 0, 0, 1, 0, -1}, 2), cost: 0.1, draw: func(random *rand.Rand, class int) (matrix.Dense, sized) {
	arrows := noise(random, 6, 2, 0.2)
	for i, j := range random.Perm(6) {
		arrows.Row(j)[(i/2+class)%2] += float32(1 - 2*(i%2))
	}
	return arrows, must(latent.NewMatching(arrows, 8))
}}

func ExampleMatching() {
	bundles.compare()
	// Output: converged; over 90% right with latent variables: true, and without: false
}

// animals have a head and a tail, each seen in a channel of its own, anywhere on a grid.
// The tail is a cell or two to the right of the head in class 0, and as far below it in class 1.
var animals = task{first: []float32{1, 0, 0, 1, 0, 0, 0, 0}, cost: 0.1, draw: func(random *rand.Rand, class int) (matrix.Dense, sized) {
	const side = 12
	cells := noise(random, side*side, 2, 0.1)
	head := random.IntN(side-2)*side + random.IntN(side-2)
	cells.Row(head)[0]++
	cells.Row(head + (1+random.IntN(2))*[]int{1, side}[class])[1]++
	return cells, must(latent.NewConstellation(cells, side, latent.Tree{0, 0}, make([]image.Point, 2)))
}}

func ExampleConstellation() {
	animals.compare()
	// Output: converged; over 90% right with latent variables: true, and without: false
}

func ExampleGraph_Relax() {
	// Neighbours gain from differing, but in a triangle two must agree. Half of each label would satisfy every edge.
	triangle := latent.Graph{{0, 1}, {1, 2}, {2, 0}}
	found, _ := triangle.Relax(matrix.New(3, 2), matrix.Dense{Rows: 2, Cols: 2, Data: []float32{0, 1, 1, 0}})
	fmt.Printf("bound %.1f, integral %v; score %.1f, exact %v\n", found.Bound, found.Integral, found.Score, found.Exact)
	// Output: bound 3.0, integral false; score 2.0, exact true
}
