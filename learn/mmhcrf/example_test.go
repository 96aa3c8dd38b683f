package mmhcrf_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
)

// bag is a latent structure: of several two-dimensional points, the hidden variable picks the one that counts.
type bag [][2]float32

func (b bag) Score(v []float32, y int, h latent.Labelling) float32 {
	return v[2*y]*b[h[0]][0] + v[2*y+1]*b[h[0]][1]
}

func (b bag) Add(v []float32, y int, h latent.Labelling, a float32) {
	v[2*y] += a * b[h[0]][0]
	v[2*y+1] += a * b[h[0]][1]
}

func (b bag) Argmax(v []float32, y int) (latent.Labelling, float32) {
	scores := make([]float32, len(b))
	for i := range b {
		scores[i] = b.Score(v, y, latent.Labelling{int32(i)})
	}
	best := matrix.Argmax(scores)
	return latent.Labelling{int32(best)}, scores[best]
}

// bags returns examples of three classes, each with one point in its class's direction hidden among
// noise, and rough directions from which to pick the first points.
func bags(n int, noise float32) ([]mmhcrf.Example, mmhcrf.Weights) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	examples := make([]mmhcrf.Example, n)
	for i := range examples {
		b := make(bag, 5)
		for j := range b {
			b[j] = [2]float32{noise * float32(random.NormFloat64()), noise * float32(random.NormFloat64())}
		}
		b[random.IntN(len(b))] = [][2]float32{{2, 0}, {-1, 2}, {-1, -2}}[i%3]
		examples[i] = mmhcrf.Example{Root: [][]float32{{1}, {random.Float32()}}, Hidden: b, Class: i % 3}
	}
	return examples, mmhcrf.Weights{Root: matrix.New(3, 2), Latent: []float32{1, 1, -1, 1, 0, -1}}
}

func ExampleTrain() {
	examples, first := bags(90, 0.3)
	state, _ := mmhcrf.Train(context.Background(), examples, first, mmhcrf.Options{})

	unseen := mmhcrf.Example{Root: [][]float32{{1, 0.5}}, Hidden: bag{{0.1, 0.2}, {-1, 2}, {0.3, -0.1}}}
	guess := state.Weights.Infer(&unseen, 1)
	fmt.Println(state.Status, "- class 1 picks point", guess.Labelling, "and wins:", guess.Score > state.Weights.Infer(&unseen, 0).Score)
	// Output: converged - class 1 picks point [1] and wins: true
}
