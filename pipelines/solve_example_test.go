package pipelines_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"

	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/pipelines"
	"example.com/kinema/transforms/solve"
)

const motifLength = 3

// signal is a latent structure of one's own. Its hidden variable is where a short motif starts.
type signal []float32

func (s signal) Score(v []float32, y int, h latent.Labelling) (sum float32) {
	for i, value := range s[h[0]:][:motifLength] {
		sum += v[y*motifLength+i] * value
	}
	return sum
}

func (s signal) Add(v []float32, y int, h latent.Labelling, a float32) {
	for i, value := range s[h[0]:][:motifLength] {
		v[y*motifLength+i] += a * value
	}
}

func (s signal) Argmax(v []float32, y int) (latent.Labelling, float32) {
	scores := make([]float32, len(s)-motifLength+1)
	for start := range scores {
		scores[start] = s.Score(v, y, latent.Labelling{int32(start)})
	}
	best := matrix.Argmax(scores)
	return latent.Labelling{int32(best)}, scores[best]
}

// signals tells a worker how to get the examples. Only these fields travel; real ones would name files and their versions.
type signals struct{ Batches int }

func init() { solve.Register(solve.Latent[signals]{}) }

func (p signals) Blocks() int { return p.Batches }

// Block makes synthetic signals, in which a motif rises for class 0 and falls for class 1.
func (signals) Block(_ context.Context, _ string, i int) ([]mmhcrf.Example, error) {
	random, examples := rand.New(rand.NewPCG(1, uint64(i))), make([]mmhcrf.Example, 20)
	for j := range examples {
		s := make(signal, 30)
		for t := range s {
			s[t] = 0.2 * float32(random.NormFloat64())
		}
		copy(s[random.IntN(len(s)-motifLength):], [][]float32{{1, 2, 3}, {3, 2, 1}}[j%2])
		examples[j] = mmhcrf.Example{Root: [][]float32{{1}}, Hidden: s, Class: j % 2}
	}
	return examples, nil
}

// Start has both classes look first at the strongest stretch.
func (signals) Start(context.Context, []mmhcrf.Example) (*mmhcrf.State, error) {
	return mmhcrf.Start(mmhcrf.Weights{Root: matrix.New(2, 1), Latent: []float32{1, 1, 1, 1, 1, 1}}, mmhcrf.Options{})
}

func ExampleSolve() {
	cache, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(cache) }()

	problem := solve.Latent[signals]{Examples: signals{Batches: 6}}
	state, err := pipelines.Solve(context.Background(), problem, pipelines.Execution{Cache: cache, Shards: 3})
	if err != nil {
		panic(err)
	}
	unseen := mmhcrf.Example{Root: [][]float32{{1}}, Hidden: signal{0, 0.1, 0, 0, 3, 2, 1, 0, -0.2}}
	rising, falling := state.Weights.Infer(&unseen, 0), state.Weights.Infer(&unseen, 1)
	fmt.Println(state.Status, "- falling wins:", falling.Score > rising.Score, "at", falling.Labelling)
	// Output: converged - falling wins: true at [4]
}
