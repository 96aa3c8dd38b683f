package mmhcrf_test

import (
	"testing"

	"example.com/kinema/learn/mmhcrf"
)

func resume(t *testing.T, earlier *mmhcrf.State, examples []mmhcrf.Example) *mmhcrf.State {
	s, err := earlier.Resume(examples)
	found := make([]mmhcrf.Finding, len(examples))
	for err == nil && s.Status == mmhcrf.Running {
		for i := range examples {
			found[i] = s.Weights.Search(&examples[i])
		}
		err = s.Step(t.Context(), examples, found)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestResumeReachesTheSameObjective(t *testing.T) {
	for seed := range uint64(4) {
		examples, first := overlapping(seed, 600, 4, 30)
		if seed%2 == 1 {
			examples, first = bags(600+int(seed), 0.9)
		}
		for i := range examples {
			examples[i].ID = uint64(i + 1)
		}
		options := mmhcrf.Options{Tolerance: 0.002}
		earlier, err := mmhcrf.Train(t.Context(), examples[:570], first, options)
		if err != nil {
			t.Fatal(err)
		}
		// Some go, some come, and one changes its class.
		examples = examples[5:]
		examples[0].Class = (examples[0].Class + 1) % 3
		cold, _ := mmhcrf.Train(t.Context(), examples, first, options)
		warm := resume(t, earlier, examples)
		if again := resume(t, cold, examples); seed%2 == 0 && again.Rounds != 1 {
			t.Errorf("seed %d: a convex problem that has not changed took %d rounds", seed, again.Rounds)
		}
		got, want := objective(&warm.Weights, examples, 1), objective(&cold.Weights, examples, 1)
		if warm.Status != mmhcrf.Converged || got > 1.01*want {
			t.Errorf("seed %d: %.2f after %d rounds, and from nothing %.2f after %d", seed, got, warm.Rounds, want, cold.Rounds)
		}
	}
}
