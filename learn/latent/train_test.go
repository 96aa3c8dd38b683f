package latent_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
)

func TestLatentVariablesBeatTheSameClassifierWithout(t *testing.T) {
	for name, k := range map[string]task{"field": rings, "mask": blobs, "matching": bundles, "constellation": animals} {
		for seed := uint64(2); seed < 7; seed++ {
			state, with := k.train(seed, true)
			_, without := k.train(seed, false)
			t.Logf("%s, seed %d: %.3f with, %.3f without; %d rounds", name, seed, with, without, state.Rounds)
			if state.Status != mmhcrf.Converged || with < 0.9 || with < without+0.25 {
				t.Errorf("%s, seed %d: %s, and %.3f against %.3f", name, seed, state.Status, with, without)
			}
		}
	}
}

// unbounded hides a structure's bounds from the solver.
type unbounded struct{ latent.Structure }

func TestBoundsHoldInEveryRoundAndAcrossCheckpoints(t *testing.T) {
	for name, k := range map[string]task{"mask": blobs, "constellation": animals} {
		examples := k.examples(rand.New(rand.NewPCG(1, 1)), 40, true)
		for i := range examples {
			examples[i].ID = uint64(i + 1)
		}
		first := mmhcrf.Weights{Root: matrix.New(2, len(examples[0].Root[0])+1), Latent: slices.Repeat(k.first, 2)}
		bounded, options := examples[0].Hidden.(latent.Bounded), mmhcrf.Options{Cost: k.cost, MaxRounds: 30}
		var least float32 // that a bounded weight has been
		checkBounds := func(state *mmhcrf.State) {
			for _, i := range slices.Concat(bounded.NonNegative(0), bounded.NonNegative(1)) {
				least = min(least, state.Weights.Latent[i])
			}
		}
		run := func() (state *mmhcrf.State) {
			for state = must(mmhcrf.Start(first, options)); state.Status == mmhcrf.Running; {
				var found []mmhcrf.Finding
				for _, x := range examples {
					found = append(found, state.Weights.Search(&x))
				}
				if err := errors.Join(state.Step(t.Context(), examples, found), state.UnmarshalBinary(must(state.MarshalBinary()))); err != nil {
					t.Fatal(err)
				}
				checkBounds(state)
			}
			return state
		}
		got := run()
		if want := must(mmhcrf.Train(t.Context(), examples, first, options)); least < 0 || !reflect.DeepEqual(got.Weights, want.Weights) {
			t.Errorf("%s: a weight fell to %v; with checkpoints they end at %v, and without at %v", name, least, got.Weights.Latent, want.Weights.Latent)
		}
		checkBounds(must(got.Resume(examples[:30])))
		if least < 0 {
			t.Errorf("%s: a weight is %v on resuming", name, least)
		}
		for i, x := range examples {
			examples[i].Hidden = unbounded{x.Hidden}
		}
		if run(); least >= 0 {
			t.Errorf("%s: the task does not need the bounds", name)
		}
	}
}
