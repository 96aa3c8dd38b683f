package segment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func ExampleSmoother() {
	s, labels := Smoother{Penalty: 0.6}, []int{}
	for t, first := range []float32{1, 1, 0, 1, 1, 0, 0, 0} {
		labels = append(labels, s.Add(Step{float64(t), float64(t + 1), []float32{first, 1 - first}})...)
	}
	fmt.Println(append(labels, s.Close()...))
	// Output: [0 0 0 0 0 1 1 1]
}

func randomSteps(random *rand.Rand, n, labels int, longest float64) (steps []Step) {
	end := random.Float64()
	for range n {
		step := Step{Start: end, End: end + longest*(0.1+0.9*random.Float64())}
		for range labels {
			step.Scores = append(step.Scores, random.Float32())
		}
		steps, end = append(steps, step), step.End
	}
	return steps
}

// value is the smoother's objective, which is −∞ where a run is too short.
func value(s Smoother, steps []Step, labels []int, final bool) (total float64) {
	first := 0
	for t, step := range steps {
		total += (step.End - step.Start) * float64(step.Scores[labels[t]])
		last := t+1 == len(steps)
		if !last && labels[t+1] == labels[t] || last && (first == 0 || !final) {
			continue
		}
		if step.End-steps[first].Start < s.MinDuration {
			return math.Inf(-1)
		}
		first = t + 1
	}
	return total - s.Penalty*float64(len(slices.Compact(slices.Clone(labels)))-1)
}

// bruteForce returns the best value of all labellings that begin with the given labels.
func bruteForce(s Smoother, steps []Step, begun []int, final bool) float64 {
	if len(begun) == len(steps) {
		return value(s, steps, begun, final)
	}
	best := math.Inf(-1)
	for y := range steps[0].Scores {
		best = max(best, bruteForce(s, steps, append(slices.Clip(begun), y), final))
	}
	return best
}

func TestEveryDecisionIsTheBestGivenTheEarlierOnes(t *testing.T) {
	random, early := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range 1500 {
		s := Smoother{Penalty: float64(trial%3) * 0.2 * random.Float64(), MinDuration: float64(trial%4) * random.Float64()}
		steps, labels := randomSteps(random, 1+random.IntN(12-trial%2*5), 2+trial%2, []float64{0.3, 1, 4}[random.IntN(3)]), []int{}
		for n, step := range steps {
			if decided := s.Add(step); decided != nil {
				before := bruteForce(s, steps[:n+1], labels, false)
				labels, early = append(labels, decided...), early+1
				if after := bruteForce(s, steps[:n+1], labels, false); after < before-1e-9 {
					t.Fatalf("trial %d: %v reaches %v, not %v", trial, labels, after, before)
				}
			}
		}
		want := bruteForce(s, steps, labels, true)
		labels = append(labels, s.Close()...)
		if got := value(s, steps, labels, true); !(math.Abs(got-want) < 1e-9) {
			t.Fatalf("trial %d: %v has the value %v, not %v", trial, labels, got, want)
		}
	}
	if early < 200 {
		t.Errorf("only %d decisions came before the end", early)
	}
}

func TestTheDelayIsBoundedAndCostsLittle(t *testing.T) {
	s := Smoother{Penalty: 0.1, MinDuration: 0.5}
	steps, labels := randomSteps(rand.New(rand.NewPCG(3, 4)), 20000, 5, 0.1), []int{}
	offline := s
	offline.waiting = slices.Clone(steps)
	for _, step := range steps {
		labels = append(labels, s.Add(step)...)
		if delay := step.End - steps[len(labels)].End; delay > 2*s.lookahead() {
			t.Fatalf("a delay of %v s", delay)
		}
	}
	if got, best := value(s, steps, append(labels, s.Close()...), true), value(s, steps, offline.Close(), true); got < 0.999*best || got > best+1e-6 {
		t.Errorf("online %v, and %v with all steps in view", got, best)
	}
}

func TestCompare(t *testing.T) {
	for name, c := range map[string]struct {
		truth, found []Span
		want         map[string]Tally
	}{
		"half is enough, and less is not": {
			[]Span{{4, 8, "b"}, {0, 4, "a"}}, []Span{{0, 2, "a"}, {2, 6.1, "c"}, {6.1, 8, "b"}},
			map[string]Tally{"a": {4, 2, 1, 1, 1}, "b": {4, 1.9, 1, 1, 0}, "c": {Found: 1}},
		},
		"touching rows are one segment, which is matched once": {
			[]Span{{0, 2, "a"}, {2, 4, "a"}, {1, 3, "a"}}, []Span{{0, 2, "a"}, {2, 4, "a"}},
			map[string]Tally{"a": {4, 4, 1, 2, 1}},
		},
		"unlabelled time is not scored": {
			[]Span{{10, 12, "a"}, {20, 22, "a"}}, []Span{{0, 5, "a"}, {5, 10.5, "b"}, {10.5, 40, "a"}},
			map[string]Tally{"a": {4, 3.5, 2, 2, 2}},
		},
	} {
		got := Compare(c.truth, c.found)
		for label, tally := range got {
			tally.Right = math.Round(tally.Right*1e6) / 1e6
			got[label] = tally
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if tally := (Tally{4, 3, 3, 5, 2}); tally.Accuracy() != 0.75 || tally.F1() != 0.5 || (Tally{}).F1()+(Tally{}).Accuracy() != 0 {
		t.Errorf("%v and %v", tally.Accuracy(), tally.F1())
	}
}

func TestCompareAgreesWithCountingFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	const frames = 60
	draw := func() (labels []string, spans []Span) {
		for y := 0; len(labels) < frames; y = (y + 1 + random.IntN(2)) % 3 {
			n := min(1+random.IntN(12), frames-len(labels))
			spans = append(spans, Span{float64(len(labels)), float64(len(labels) + n), fmt.Sprint(y)})
			labels = append(labels, slices.Repeat([]string{fmt.Sprint(y)}, n)...)
		}
		return labels, spans
	}
	for range 300 {
		a, truth := draw()
		b, found := draw()
		got, want := Tally{}, Tally{Seconds: frames, True: len(truth), Found: len(found)}
		for i := range a {
			if a[i] == b[i] {
				want.Right++
			}
		}
		for _, s := range truth {
			for _, f := range found {
				if s.Label == f.Label && 2*(min(s.End, f.End)-max(s.Start, f.Start)) >= max(s.End, f.End)-min(s.Start, f.Start) {
					want.Matched++
				}
			}
		}
		for _, tally := range Compare(truth, found) {
			got = got.Plus(tally)
		}
		if got != want {
			t.Fatalf("%v against %v: got %v, want %v", found, truth, got, want)
		}
	}
}
