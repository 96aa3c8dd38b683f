package mmhcrf_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
)

// objective is Eq. 4, from its definition.
func objective(w *mmhcrf.Weights, examples []mmhcrf.Example, cost float64) (sum float64) {
	for _, v := range slices.Concat(w.Root.Data, w.Latent) {
		sum += float64(v*v) / 2
	}
	for _, x := range examples {
		var slack float32
		for y := range w.Root.Rows {
			if y != x.Class {
				slack = max(slack, 1+w.Infer(&x, y).Score-w.Infer(&x, x.Class).Score)
			}
		}
		sum += cost * float64(slack)
	}
	return sum
}

func overlapping(seed uint64, n, classes, size int) ([]mmhcrf.Example, mmhcrf.Weights) {
	random := rand.New(rand.NewPCG(seed, 0))
	examples := make([]mmhcrf.Example, n)
	for i := range examples {
		x := make([]float32, size)
		for j := range x {
			x[j] = float32(random.NormFloat64())
		}
		x[i%classes%size] += 2
		examples[i] = mmhcrf.Example{Root: [][]float32{x[:1], x[1:]}, Class: i % classes}
	}
	return examples, mmhcrf.Weights{Root: matrix.New(classes, size)}
}

// subgradientDescent is an independent solver for the convex case. It returns the least objective that it saw.
func subgradientDescent(examples []mmhcrf.Example, w mmhcrf.Weights, cost float64) float64 {
	best := math.Inf(1)
	for step := 1; step <= 3000; step++ {
		gradient := matrix.Dense{Rows: w.Root.Rows, Cols: w.Root.Cols, Data: slices.Clone(w.Root.Data)}
		for _, x := range examples {
			if f := w.Search(&x); 1+f.Rivals[0].Score > f.Truth.Score {
				for j, v := range slices.Concat(x.Root...) {
					gradient.Row(f.Rivals[0].Class)[j] += float32(cost) * v
					gradient.Row(x.Class)[j] -= float32(cost) * v
				}
			}
		}
		for j, g := range gradient.Data {
			w.Root.Data[j] -= g / float32(step)
		}
		best = min(best, objective(&w, examples, cost))
	}
	return best
}

func TestConvexProblemReachesTheOptimum(t *testing.T) {
	for seed, classes := range []int{2, 3, 7} {
		const cost, tolerance = 0.2, 0.001
		examples, first := overlapping(uint64(seed), 42, classes, 5)
		state, err := mmhcrf.Train(t.Context(), examples, first, mmhcrf.Options{Cost: cost, Tolerance: tolerance})
		if err != nil || state.Status != mmhcrf.Converged {
			t.Fatal(state, err)
		}
		got, want := objective(&state.Weights, examples, cost), subgradientDescent(examples, first, cost)
		if got > want*(1+tolerance) || got < want*0.99 {
			t.Errorf("%d classes: objective %v, but descent reaches %v", classes, got, want)
		}
	}
}

func TestOuterLoopDescends(t *testing.T) {
	for n := 30; n < 200; n += 17 {
		examples, first := bags(n, 0.8)
		state, err := mmhcrf.Train(t.Context(), examples, first, mmhcrf.Options{Cost: 0.5})
		if err != nil || state.Status != mmhcrf.Converged || len(state.Outer) < 2 {
			t.Fatalf("%+v, %v", state, err)
		}
		last := math.Inf(1)
		for _, outer := range state.Outer {
			if outer.Gap > 0.01 || outer.Objective > last {
				t.Errorf("%d examples: %+v", n, state.Outer)
			}
			last = outer.Objective
		}
		if want := objective(&state.Weights, examples, 0.5); math.Abs(last-want) > 1e-4*want {
			t.Errorf("%d examples: the solver reports %v, but Eq. 4 is %v", n, last, want)
		}
	}
}

func TestCheckpointsChangeNothing(t *testing.T) {
	examples, first := bags(60, 0.8)
	want, _ := mmhcrf.Train(t.Context(), examples, first, mmhcrf.Options{Seed: 4})
	state, _ := mmhcrf.Start(first, mmhcrf.Options{Seed: 4})
	for state.Status == mmhcrf.Running {
		data, err := state.MarshalBinary()
		state = new(mmhcrf.State)
		if err := errors.Join(err, state.UnmarshalBinary(data)); err != nil {
			t.Fatal(err)
		}
		var found []mmhcrf.Finding
		for _, x := range examples {
			found = append(found, state.Weights.Search(&x))
		}
		if err := state.Step(t.Context(), examples, found); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(state, want) {
		t.Errorf("got %+v, want %+v", state, want)
	}
}

func TestSolverSaysWhyItStopped(t *testing.T) {
	examples, first := overlapping(1, 50, 3, 4)
	if state, _ := mmhcrf.Train(t.Context(), examples, first, mmhcrf.Options{Cost: 100, MaxRounds: 2}); state.Status != mmhcrf.RoundLimit || state.Gap <= 0.01 {
		t.Errorf("with two rounds: %+v", state.Report)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := mmhcrf.Train(cancelled, examples, first, mmhcrf.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
	blank := []mmhcrf.Example{{Root: [][]float32{make([]float32, 4)}}, {Root: [][]float32{make([]float32, 4)}, Class: 1}}
	if state, err := mmhcrf.Train(t.Context(), blank, first, mmhcrf.Options{}); err != nil || state.Status != mmhcrf.Converged {
		t.Errorf("with no features: %+v, %v", state, err)
	}
	for name, spoil := range map[string]func(*mmhcrf.Example){
		"NaN":   func(x *mmhcrf.Example) { x.Root[1][0] = float32(math.NaN()) },
		"class": func(x *mmhcrf.Example) { x.Class = 3 },
		"size":  func(x *mmhcrf.Example) { x.Root = x.Root[:1] },
	} {
		examples, first := overlapping(1, 50, 3, 4)
		spoil(&examples[7])
		if _, err := mmhcrf.Train(t.Context(), examples, first, mmhcrf.Options{}); err == nil {
			t.Errorf("a wrong %s was accepted", name)
		}
	}
}
