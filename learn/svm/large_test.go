package svm

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"example.com/kinema/learn/kernel"
)

func TestTheCacheChangesNothingAndKeepsItsBudget(t *testing.T) {
	// Steps on all rows, working sets, and a team.
	for _, size := range [][2]int{{1500, 3}, {wholeRows + 7, 2}, {wholeRows + 7, teamClasses}} {
		rows, count := size[0], size[1]
		x, classes := blobs(rows, 5, count, 1/math.Sqrt(float64(count)))
		k := kernel.Values(kernel.OnDemand(kernel.L2, x, nil), kernel.L2, 0.1)
		var want *Machines
		for _, budget := range []int{roomy, 0} {
			solver := NewSolver(k, budget)
			for range 2 {
				got, err := solver.OneVsAll(t.Context(), classes, count, nil, Options{Cost: 3})
				if want == nil {
					want = got
				}
				if err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("%v: a budget of %d changes the result (%v)", size, budget, err)
				}
			}
			if held := len(slices.Concat(solver.all.rows...)); held > max(budget/valueBytes, 2*batchRows*rows) {
				t.Errorf("%v: %d values held with a budget of %d bytes", size, held, budget)
			}
		}
	}
}

func TestAFullCacheMakesRoomBeforeAnyLoad(t *testing.T) {
	const rows = 3 * batchRows
	k := overlapping(kernel.L2, rows, 1).k
	var whole, part cache
	whole.reset(kernel.Stored(k))
	part.narrow(&whole, upTo(rows))
	for i := range rows {
		if !slices.Equal(part.row(i), k.Row(i)) {
			t.Fatalf("row %d differs", i)
		}
	}
}

func TestLargeProblemsAreSolved(t *testing.T) {
	x, classes := blobs(wholeRows+7, 5, teamClasses, 0.6)
	k := gram(kernel.L2, x)
	p := newTask(k, classes, 10)
	p.verify(t, p.solve(t, nil, Options{}))

	// In a team, with a class that has no rows, from nothing and from another cost.
	var start *Machines
	for _, cost := range []float64{1, 4} {
		j, err := NewSolver(kernel.Stored(k), roomy).newJob(t.Context(), classes, teamClasses+1, nil, Options{Cost: cost})
		if err != nil || !j.together() {
			t.Fatal("no team", err)
		}
		err = j.train(t.Context(), start.alpha, func(machine int, solved *problem, s Solution) {
			for i, class := range classes {
				p.positive[i], p.costs[i], s.Alpha = class == machine, cost, append(s.Alpha, math.Abs(solved.beta[i]))
			}
			if machine%4 == 0 {
				p.verify(t, s)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		start = train(t, k, classes, teamClasses+1, nil, Options{Cost: cost})
	}
}
