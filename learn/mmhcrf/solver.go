package mmhcrf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/kinema/learn/matrix"
)

// Version changes whenever the same problem would lead to other states.
const Version = 4

// Options configures the solver. The zero value works.
type Options struct {
	// Cost is C, the price of a unit of slack in one example. Zero means 1.
	Cost float64
	// Tolerance is the relative duality gap at which an inner problem counts as solved, and the
	// least relative gain for which the true classes are labelled again. Zero means 0.01.
	Tolerance float64
	// MaxRounds limits the calls to [State.Step]. Zero means 1,000.
	MaxRounds int
	// Seed orders the examples in each pass.
	Seed uint64
}

func (o Options) complete() (Options, error) {
	if !(o.Cost >= 0 && o.Cost < math.MaxFloat32 && o.Tolerance >= 0) || o.MaxRounds < 0 {
		return o, errors.New("cost, tolerance and rounds must be finite and not negative")
	}
	if o.Cost == 0 {
		o.Cost = 1
	}
	if o.Tolerance == 0 {
		o.Tolerance = 0.01
	}
	if o.MaxRounds == 0 {
		o.MaxRounds = 1000
	}
	return o, nil
}

// Status says why the solver stopped.
type Status string

// The statuses.
const (
	Running    Status = "running"
	Converged  Status = "converged"
	RoundLimit Status = "round limit"
)

// Report describes the solver's progress.
type Report struct {
	Status Status `json:"status"`
	// Rounds counts the searches.
	Rounds int `json:"rounds"`
	// Gap is (primal − dual) / dual in the current inner problem, and at most 1.
	Gap float64 `json:"gap"`
	// Gaps has the gap after each round that measured one.
	Gaps []float64 `json:"gaps,omitempty"`
	// Outer has an entry for each inner problem that was solved.
	Outer []Outer `json:"outer"`
}

// Outer records the end of one inner problem.
type Outer struct {
	Round int     `json:"round"`
	Gap   float64 `json:"gap"`
	// Objective is the lowest of Eq. 4 at the end of this inner problem or an earlier one. The result is no worse than the last.
	Objective float64 `json:"objective"`
}

// State is everything that the solver carries from round to round, and so a
// checkpoint. It minimises Eq. 4,
//
//	½‖w‖² + C Σᵢ max(0, 1 + max over y ≠ yᵢ of f(xᵢ, y) − f(xᵢ, yᵢ)).
//
// The outer loop fixes each true class's labelling, which leaves the convex inner problem
// of Eq. 5. Cutting planes solve that: each round adds violated constraints to the
// examples' working sets and runs coordinate ascent on the dual (Eq. 10 and 12).
// The paper's Eq. 9 instead replaces all constraints each round, which can cycle. Eq. 5
// also has constraints with y = yᵢ. They are left out, which bounds Eq. 4 more tightly.
type State struct {
	Report
	Options Options
	// Weights are those to search with next or, once the solver has stopped, the result.
	Weights Weights

	// Each example has a working set and an ID. They outlast the solver's end, for [State.Resume].
	sets    []workingSet
	ids     []uint64
	resumed bool
	bounds  []bound
	// best has the last objective in Outer. Inner problems are solved only roughly, so the next may end higher.
	best Weights
}

// Start returns the state before the first round. The weights give the problem's shape, and
// their values only choose the first labellings: with all zeros, every labelling would tie.
func Start(first Weights, o Options) (*State, error) {
	if first.Root.Rows < 2 {
		return nil, errors.New("training needs at least two classes")
	}
	o, err := o.complete()
	return &State{Report: Report{Status: Running, Gap: 1}, Options: o, Weights: first.times(1)}, err
}

// Train runs the solver to its end in the calling goroutine. See [Start] for first.
func Train(ctx context.Context, examples []Example, first Weights, o Options) (*State, error) {
	s, err := Start(first, o)
	if err != nil {
		return nil, err
	}
	if err := s.check(examples); err != nil {
		return nil, err
	}
	found := make([]Finding, len(examples))
	for s.Status == Running {
		for i := range examples {
			found[i] = s.Weights.Search(&examples[i])
		}
		if err := s.Step(ctx, examples, found); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *State) check(examples []Example) error {
	if len(examples) == 0 {
		return errors.New("there are no training examples")
	}
	for i, x := range examples {
		size := 0
		for _, piece := range x.Root {
			size += len(piece)
		}
		if w := s.Weights.Root; x.Class < 0 || x.Class >= w.Rows || size != w.Cols {
			return fmt.Errorf("example %d has class %d and %d root features, but the weights have %d classes and %d features",
				i, x.Class, size, w.Rows, w.Cols)
		}
	}
	return nil
}

// Step runs one round. found[i] is the search of examples[i] with the current weights.
// After an error the state is of no further use.
func (s *State) Step(ctx context.Context, examples []Example, found []Finding) error {
	if s.Status != Running {
		return nil
	}
	if len(found) != len(examples) || len(s.sets) > 0 && len(s.sets) != len(examples) {
		return errors.New("the examples are not those that were searched")
	}
	for i, f := range found {
		if !matrix.Finite([]float32{f.Truth.Score, f.Rivals[0].Score}) {
			return fmt.Errorf("example %d holds NaN or infinity", i)
		}
	}
	s.Rounds++
	if len(s.sets) == 0 {
		if err := s.check(examples); err != nil {
			return err
		}
		s.begin(examples, found)
		s.bounds = boundsOf(examples, s.Weights.Root.Rows)
	} else if s.assess(examples, found); s.Status != Running {
		return nil
	}
	return s.ascend(ctx, examples)
}

// begin starts from w = 0, where every constraint is violated.
func (s *State) begin(examples []Example, found []Finding) {
	clear(s.Weights.Root.Data)
	clear(s.Weights.Latent)
	s.sets, s.ids = make([]workingSet, len(found)), make([]uint64, len(found))
	for i, f := range found {
		s.ids[i] = examples[i].ID
		s.sets[i] = workingSet{{class: f.Truth.Class, labelling: f.Truth.Labelling, alpha: s.Options.Cost}}
		s.sets[i].extend(f.Rivals, float32(math.Inf(-1)))
	}
}

// assess measures the gap. It then stops the solver or prepares the working sets for the next ascent.
func (s *State) assess(examples []Example, found []Finding) {
	w, o := &s.Weights, s.Options
	fixed := make([]float32, len(found)) // the true class's score with its labelling as it stands
	inner, outer := make([]float64, len(found)), make([]float64, len(found))
	for i, f := range found {
		fixed[i] = f.Truth.Score
		if x, h := &examples[i], s.sets[i][0].labelling; !slices.Equal(h, f.Truth.Labelling) {
			fixed[i] += x.Hidden.Score(w.Latent, x.Class, h) - x.Hidden.Score(w.Latent, x.Class, f.Truth.Labelling)
		}
		inner[i], outer[i] = float64(fixed[i]-f.Rivals[0].Score), float64(f.Truth.Score-f.Rivals[0].Score)
	}
	norm := w.squaredNorm()
	primal, _ := bestMultiple(norm, inner, o.Cost)
	objective, multiple := bestMultiple(norm, outer, o.Cost)
	s.Gap = 1
	if dual := s.dual(); dual > primal/2 {
		s.Gap = max(0, primal-dual) / dual
	}
	s.Gaps = append(s.Gaps, s.Gap)

	// The outer loop ends when labelling again would change nothing, or last time gained too little.
	solved, settled := s.Gap <= o.Tolerance, objective >= primal || s.resumed
	earlier := math.Inf(1)
	if n := len(s.Outer); n > 0 {
		earlier = s.Outer[n-1].Objective
	}
	if solved {
		s.Outer = append(s.Outer, Outer{Round: s.Rounds, Gap: s.Gap, Objective: min(objective, earlier)})
	}
	switch {
	case solved && (settled || earlier-objective <= o.Tolerance*objective):
		s.Status = Converged
	case s.Rounds >= o.MaxRounds:
		s.Status = RoundLimit
	}
	if (solved || s.Status != Running) && !(objective >= earlier) {
		s.best = w.times(float32(multiple))
	}
	if s.Status != Running {
		s.Weights, s.best = s.best, Weights{}
		return
	}
	for i, f := range found {
		if solved {
			s.sets[i].relabel(&examples[i], w, f.Truth.Labelling, o.Cost)
			fixed[i] = f.Truth.Score
		}
		s.sets[i].extend(f.Rivals, fixed[i]-1)
	}
}

// dual returns the objective of Eq. 10.
func (s *State) dual() float64 {
	var slack float64
	for _, set := range s.sets {
		slack += s.Options.Cost - set[0].alpha
	}
	return slack - s.Weights.squaredNorm()/2
}

// bestMultiple minimises the primal objective over the multiples t·w, given ‖w‖² and the
// examples' margins under w, which it sorts. No multiple changes a prediction, and the
// best one bounds the optimum far more closely than w, whose margins fall just short of 1.
func bestMultiple(norm float64, margins []float64, cost float64) (objective, t float64) {
	if norm == 0 {
		return cost * float64(len(margins)), 1
	}
	// As t rises the examples leave the loss one by one, the widest margin first.
	slices.Sort(margins)
	var sum float64
	for _, m := range margins {
		sum += m
	}
	for n := len(margins); ; n-- {
		t = max(t, cost*sum/norm)
		if n == 0 || t*margins[n-1] <= 1 {
			return t*t*norm/2 + cost*(float64(n)-t*sum), t
		}
		t, sum = 1/margins[n-1], sum-margins[n-1]
	}
}
