package pipelines

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/kinema/features/dataset"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/learn/svm"
	"example.com/kinema/transforms/solve"
)

const foldCount = 4

// A validation scores candidates by cross-validation on the first rows of some vectors. All share its distances.
type validation struct {
	*trainer
	v     *vectors
	folds [][]int // the rows that each holds out
	truth []int
	sums  map[measure]sums
	// sizes has each measure's typical distance or, for the linear kernel, half the typical squared distance.
	sizes map[measure]float64
}

// folds returns each row's fold. Groups stay whole, unless too many rows would
// then be held out with all the rest of their class, as when each class is one recording.
func (t *trainer) folds(rows []dataset.Row) []int {
	folds := dataset.Folds(rows, foldCount, t.settings.Seed)
	first, spread, groups := map[string]int{}, map[string]bool{}, map[string]bool{}
	for i, row := range rows {
		if _, seen := first[row.Label]; !seen {
			first[row.Label] = folds[i]
		}
		spread[row.Label], groups[row.Group] = spread[row.Label] || folds[i] != first[row.Label], true
	}
	stranded := count(rows, func(r dataset.Row) bool { return !spread[r.Label] })
	if 4*stranded <= len(rows) || len(groups) == len(rows) {
		return folds
	}
	t.Monitor.Warn("too many classes lie in a single group, so cross-validation cuts the groups, and its figures are too high")
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Group = strconv.Itoa(i)
	}
	return dataset.Folds(rows, foldCount, t.settings.Seed)
}

// heldRows turns each row's fold into each fold's rows.
func heldRows(folds []int) (held [][]int) {
	held = make([][]int, slices.Max(folds)+1)
	for row, fold := range folds {
		held[fold] = append(held[fold], row)
	}
	return slices.DeleteFunc(held, func(rows []int) bool { return len(rows) == 0 })
}

// newValidation covers as many rows as have folds.
func (t *trainer) newValidation(ctx context.Context, v *vectors, folds []int, measures ...measure) (cv *validation, err error) {
	cv = &validation{trainer: t, v: v, folds: heldRows(folds), sizes: map[measure]float64{}}
	cv.truth = classesOf(rowsOf(v.fit[:len(folds)]), v.classes)
	if cv.sums, err = t.prepare(ctx, v.x.First(len(folds)), v.width, measures...); err != nil {
		return nil, err
	}
	for _, m := range measures {
		if m == (measure{}) {
			continue
		}
		source, err := cv.sums[m].Source(ctx, t.stage.Cache)
		if err != nil {
			return nil, err
		}
		size := kernel.Typical
		if m.distance == kernel.Linear {
			size = kernel.Spread
		}
		if cv.sizes[m] = size(source); !(cv.sizes[m] <= math.MaxFloat32) {
			return nil, fmt.Errorf("%s: its values are so large that their sums overflow; let them be scaled", t.data.Source)
		}
	}
	return cv, nil
}

func (cv *validation) classSizes() []int {
	sizes := make([]int, len(cv.v.classes))
	for _, y := range cv.truth {
		sizes[y]++
	}
	return sizes
}

// A plan is a candidate to try at several costs.
type plan struct {
	Candidate
	costs []float64
}

// tried is a candidate with its results on the held-out rows.
type tried struct {
	Candidate
	right       []bool
	doubts      []metrics.Doubt
	calibration svm.Calibration
}

// try runs every fold of every plan in the same jobs.
func (cv *validation) try(ctx context.Context, plans []plan) (all []tried, err error) {
	var trials []*solve.Trial
	ends := make([]int, len(plans)+1)
	for i, p := range plans {
		trials = append(trials, cv.trial(cv.v, cv.sums[p.measure()], p.Candidate, p.costs...).Across(cv.folds)...)
		ends[i+1] = len(trials)
	}
	if len(trials) == 0 {
		return nil, nil
	}
	solutions, err := solveAll(ctx, cv.driver, trials)
	if err != nil {
		return nil, err
	}
	for i, p := range plans {
		for k, cost := range p.costs {
			decisions, held := matrix.New(len(cv.truth), len(cv.v.classes)), slices.Concat(cv.folds...)
			for _, solution := range solutions[ends[i]:ends[i+1]] {
				for _, row := range solution.state.Decisions[k].RowViews() {
					copy(decisions.Row(held[0]), row)
					held = held[1:]
				}
			}
			p.Cost = cost
			all = append(all, cv.assess(p.Candidate, decisions))
		}
	}
	return all, nil
}

func (cv *validation) assess(c Candidate, decisions matrix.Dense) tried {
	t := tried{Candidate: c, right: make([]bool, len(cv.truth)), calibration: svm.Calibrate(decisions, cv.truth)}
	probabilities := make([]float32, decisions.Cols)
	t.Brier = 0
	for i, y := range cv.truth {
		t.calibration.Probabilities(probabilities, decisions.Row(i))
		t.right[i] = matrix.Argmax(decisions.Row(i)) == y
		t.doubts = append(t.doubts, metrics.DoubtOf(probabilities, y))
		t.Brier += metrics.Brier(probabilities, y) / float64(len(cv.truth))
	}
	t.Accuracy = float64(t.correct()) / float64(len(t.right))
	if !slices.ContainsFunc(cv.metrics.Candidates, func(old Candidate) bool {
		old.Accuracy, old.Brier = t.Accuracy, t.Brier
		return old == t.Candidate
	}) {
		cv.metrics.Candidates = append(cv.metrics.Candidates, t.Candidate)
	}
	return t
}

func (t tried) correct() int { return count(t.right, func(right bool) bool { return right }) }

// clearlyBeats reports whether t has the better probabilities, and is right more often by more than chance explains (McNemar's test).
func (t tried) clearlyBeats(other tried) bool {
	const deviations = 1.5
	var differ float64
	for i, right := range t.right {
		if right != other.right[i] {
			differ++
		}
	}
	return t.Brier < other.Brier && float64(t.correct()-other.correct()) > deviations*math.Sqrt(differ)
}
