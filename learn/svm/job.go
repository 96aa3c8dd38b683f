package svm

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"example.com/kinema/learn/matrix"
)

// A job is a checked request for one-vs-all machines.
type job struct {
	*Solver
	Options
	classes []int
	costs   []float64 // of each row
	// Machine m is for class first + m.
	first, machines int
}

// newJob takes the costs from the options if they are nil.
func (s *Solver) newJob(ctx context.Context, classes []int, count int, costs []float64, o Options) (*job, error) {
	if count < 1 {
		return nil, errors.New("there are no classes")
	}
	o, err := o.withDefaults(len(classes))
	if err == nil && costs == nil {
		costs, err = o.costs(classes, count)
	}
	if err != nil {
		return nil, err
	}
	if rows := s.all.source.Len(); len(classes) != rows || len(costs) != rows {
		return nil, fmt.Errorf("the labels and costs must each cover the kernel's %d rows", rows)
	}
	first := bit(count == 2)
	j := &job{s, o, classes, make([]float64, len(costs)), first, count - first}
	for i, cost := range costs {
		if !(cost >= 0) {
			return nil, fmt.Errorf("row %d has cost %v", i, cost)
		}
		j.costs[i] = min(cost, maxCost)
	}
	return j, s.readDiagonal(ctx)
}

// teams yields the problems at β = 0, in the groups that are solved together, each with the number of its first machine.
func (j *job) teams() iter.Seq2[int, []*problem] {
	size := 1
	if j.together() {
		size = max(1, teamRows/len(j.classes))
	}
	return func(yield func(int, []*problem) bool) {
		for machines := range slices.Chunk(upTo(j.machines), size) {
			for member, machine := range machines {
				if member == len(j.problems) {
					j.problems = append(j.problems, new(problem))
				}
				j.problems[member].reset(j.all, j.diagonal, j.classes, j.first+machine, j.costs)
			}
			if !yield(machines[0], j.problems[:len(machines)]) {
				return
			}
		}
	}
}

// train solves for each machine from its start, which may be nil, and passes them in order to done.
func (j *job) train(ctx context.Context, start func(machine int) []float64, done func(machine int, p *problem, s Solution)) error {
	for first, team := range j.teams() {
		starts := make([][]float64, len(team))
		for member := range team {
			starts[member] = start(first + member)
			if i := slices.IndexFunc(starts[member], func(a float64) bool { return !(math.Abs(a) <= math.MaxFloat64) }); i >= 0 {
				return fmt.Errorf("row %d starts at %v", i, starts[member][i])
			}
		}
		if err := warm(ctx, team, starts); err != nil {
			return err
		}
		solutions, err := j.solveTeam(ctx, team)
		if err != nil {
			return err
		}
		for member, p := range team {
			done(first+member, p, solutions[member])
		}
	}
	return nil
}

// A Validation is how machines decide on rows that they were not trained on.
type Validation struct {
	// Decisions has, for each cost, what [Machines.Decide] would return for the held rows.
	Decisions []matrix.Dense
	Converged bool    // every machine did
	Gap       float64 // the largest
}

// Validate is one fold of cross-validation. It trains as [Solver.OneVsAll] does, but without the held rows, at each of
// the costs in place of the options' own. Each solve starts from the last one's solution, so costs are best in rising order.
//
// The held rows stay in the problem at no cost, so every fold reads the same kernel, and their decisions need no further work.
func (s *Solver) Validate(ctx context.Context, classes []int, count int, held []int, costs []float64, o Options) (*Validation, error) {
	if len(costs) == 0 || !(slices.Min(costs) > 0) || slices.ContainsFunc(held, func(i int) bool { return i < 0 || i >= len(classes) }) {
		return nil, errors.New("validation needs positive costs, and held rows that are among the kernel's")
	}
	o.Cost = costs[0]
	j, err := s.newJob(ctx, classes, count, nil, o)
	if err != nil {
		return nil, err
	}
	for _, i := range held {
		j.costs[i] = 0
	}
	v := &Validation{Converged: true}
	for range costs {
		v.Decisions = append(v.Decisions, matrix.New(len(held), count))
	}
	for first, team := range j.teams() {
		for k, cost := range costs {
			for member := 0; k > 0 && member < len(team); member++ {
				team[member].rescale(min(cost, maxCost) / min(costs[k-1], maxCost))
			}
			solutions, err := j.solveTeam(ctx, team)
			if err != nil {
				return nil, err
			}
			for member, p := range team {
				v.add(k, j.first+first+member, held, p, solutions[member])
			}
		}
	}
	return v, nil
}

func (v *Validation) add(k, class int, held []int, p *problem, s Solution) {
	v.Converged, v.Gap = v.Converged && s.Converged, max(v.Gap, s.Gap)
	for at, i := range held {
		row := v.Decisions[k].Row(at)
		if row[class] = float32(p.slope[i] - p.gradient[i] + s.Bias); len(row) == 2 {
			row[0] = -row[1]
		}
	}
}
