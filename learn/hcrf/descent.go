package hcrf

import (
	"gonum.org/v1/gonum/optimize"

	"example.com/kinema/learn/matrix"
)

const (
	// memory is how many past steps shape a direction. A checkpoint holds two vectors for each, and a replay costs its square.
	memory = 5
	// maxTrials bounds one line search. Nearly all end at their first trial.
	maxTrials = 20
	// sufficient is the share of the decrease that the slope promises which a step must achieve: the usual value.
	sufficient = 1e-4
)

// A descent is the state of gonum's L-BFGS and line search. They keep theirs private,
// so this holds what they were last told, and each round tells it to new ones.
type descent struct {
	// Points and Gradients have a row for each of the last points that were accepted. Objective is the newest one's.
	Points, Gradients matrix.Dense
	Objective         float64

	// The line search goes from the newest point along Direction, on which the objective starts with Slope.
	Direction        matrix.Dense
	Slope, FirstStep float64
	Trials           []trial
}

type trial struct{ Objective, Slope float64 }

func (d *descent) last() []float32 { return d.Points.Row(d.Points.Rows - 1) }

// judge gives the line search its next trial. Unless that is accepted, it returns the step to try, or 0 if the search has failed.
func (d *descent) judge(objective float64, gradient []float32) (accepted bool, next float64) {
	if d.Points.Rows == 0 {
		return true, 0
	}
	d.Trials = append(d.Trials, trial{objective, dot(gradient, d.Direction.Data)})
	search := optimize.MoreThuente{DecreaseFactor: sufficient}
	search.Init(d.Objective, d.Slope, d.FirstStep)
	for _, t := range d.Trials {
		op, step, err := search.Iterate(t.Objective, t.Slope)
		if err != nil || op == optimize.MajorIteration {
			return err == nil, 0
		}
		next = step
	}
	if len(d.Trials) >= maxTrials || !(next > 0) {
		return false, 0
	}
	return false, next
}

func (d *descent) remember(point, gradient []float32, objective float64) {
	d.keep(memory)
	d.Points.Append(point)
	d.Gradients.Append(gradient)
	d.Objective = objective
}

// keep forgets all but the last n points.
func (d *descent) keep(n int) {
	if rows := d.Points.Rows; rows > n {
		d.Points, d.Gradients = d.Points.Slice(rows-n, rows), d.Gradients.Slice(rows-n, rows)
	}
}

// turn begins a line search from the newest point, and returns its first step. If the last search did not succeed, or
// the past steps do not point downhill, it forgets them and follows the gradient. It returns 0 once that has failed too.
func (d *descent) turn(succeeded bool) float64 {
	if succeeded && d.aim() {
		return d.FirstStep
	}
	if d.Points.Rows > 1 {
		if d.keep(1); d.aim() {
			return d.FirstStep
		}
	}
	return 0
}

// aim sets the direction of L-BFGS, and reports whether it leads downhill.
func (d *descent) aim() bool {
	size := d.Points.Cols
	lbfgs := optimize.LBFGS{Store: max(1, d.Points.Rows-1)}
	at, direction := optimize.Location{X: make([]float64, size), Gradient: make([]float64, size)}, make([]float64, size)
	for i := range d.Points.Rows {
		convert(at.X, d.Points.Row(i))
		convert(at.Gradient, d.Gradients.Row(i))
		if i == 0 {
			d.FirstStep = lbfgs.InitDirection(&at, direction)
		} else {
			d.FirstStep = lbfgs.NextDirection(&at, direction)
		}
	}
	d.Direction, d.Trials = matrix.New(1, size), nil
	convert(d.Direction.Data, direction)
	d.Slope = dot(d.Gradients.Row(d.Points.Rows-1), d.Direction.Data)
	return d.Slope < 0 && matrix.Finite(d.Direction.Data)
}

func convert[To, From float32 | float64](dst []To, src []From) {
	for i, v := range src {
		dst[i] = To(v)
	}
}
