package solve

import (
	"context"
	"math/rand/v2"
	"testing"
)

// chain is a problem whose result depends on every item of every round, in order.
type chain struct{ Rounds int }

type chained struct {
	Rounds int
	Sum    uint64
}

func init() { Register(chain{}) }

func (chain) Version() int                                    { return 1 }
func (chain) Start(context.Context, string) (*chained, error) { return &chained{Sum: 1}, nil }
func (p chain) Progress(s *chained) Progress                  { return Progress{Done: s.Rounds == p.Rounds} }

func (chain) Search(_ context.Context, _ string, s *chained, shard Shard) (found []uint64, _ error) {
	for i, end := shard.Of(5); i < end; i++ {
		found = append(found, s.Sum+uint64(i))
	}
	return found, nil
}

func (chain) Step(_ context.Context, _ string, s *chained, found []uint64) error {
	for _, x := range found {
		s.Sum = s.Sum*31 + x
	}
	s.Rounds++
	return nil
}

// apply gives one group to a stage.
func apply[In, Out any](t *testing.T, process func(context.Context, int, func(*In) bool, func(Out)) error, in []In) (out []Out) {
	t.Helper()
	next := func(to *In) bool {
		if len(in) == 0 {
			return false
		}
		*to, in = in[0], in[1:]
		return true
	}
	if err := process(t.Context(), 0, next, func(o Out) { out = append(out, o) }); err != nil {
		t.Fatal(err)
	}
	return out
}

// A runner may repeat any stage with an old input, and the job of a killed driver runs on beside the next one's.
func TestStagesCanRunAgainInAnyOrder(t *testing.T) {
	problem, want := chain{Rounds: 8}, &chained{Sum: 1}
	for range problem.Rounds {
		found, _ := problem.Search(t.Context(), "", want, Shard{0, 1})
		_ = problem.Step(t.Context(), "", want, found)
	}
	for seed := range uint64(20) {
		random, start := rand.New(rand.NewPCG(seed, 0)), &startFn{}
		start.Options.Cache, start.Options.Shards = t.TempDir(), 3
		o := start.Options
		first, err := Prepare(t.Context(), o.Cache, problem)
		if err != nil {
			t.Fatal(err)
		}
		checkpoints, furthest := []Checkpoint{first}, 0
		var found []task
		for tries := 0; !checkpoints[len(checkpoints)-1].Done; tries++ {
			from := []Checkpoint{checkpoints[random.IntN(len(checkpoints))]}
			if !from[0].Started || random.IntN(2) == 0 {
				from = apply(t, start.ProcessElement, from)
			}
			var tasks []task
			(&fanOutFn{o}).ProcessElement(from[0], func(_ int, t task) { tasks = append(tasks, t) })
			group := apply(t, (&searchFn{o}).ProcessElement, tasks)
			if found = append(found, group...); random.IntN(2) == 0 {
				group = append(group, found[random.IntN(len(found))])
			}
			random.Shuffle(len(group), func(i, j int) { group[i], group[j] = group[j], group[i] })
			later := apply(t, (&stepFn{o}).ProcessElement, group)[0]
			if later.Rounds < furthest || tries > 500 {
				t.Fatalf("seed %d, try %d: at round %d after round %d", seed, tries, later.Rounds, furthest)
			}
			checkpoints, furthest = append(checkpoints, later), later.Rounds
		}
		if got, err := State[chained](t.Context(), o.Cache, checkpoints[len(checkpoints)-1]); err != nil || *got != *want {
			t.Errorf("seed %d: got %v, %v; want %v", seed, got, err, want)
		}
	}
}
