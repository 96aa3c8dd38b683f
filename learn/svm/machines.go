package svm

import (
	"context"
	"errors"
	"math"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// Machines tell each class from the rest. Two classes share one machine, for which class 1 is positive.
type Machines struct {
	// Coefficients holds α·y, with a row for each machine and a column for each training row.
	Coefficients matrix.Dense `json:"coefficients,omitzero"`
	Bias         []float32    `json:"bias,omitzero"`
	Classes      int          `json:"classes"`

	Converged  bool    `json:"converged"`  // every machine did
	Gap        float64 `json:"gap"`        // the largest
	Iterations int     `json:"iterations"` // in all
}

// OneVsAll trains machines for count classes, given each row's class. A class with no rows gets a machine that always
// decides −1. The start is nil, or machines for the same rows and classes, such as those for another cost.
func (s *Solver) OneVsAll(ctx context.Context, classes []int, count int, start *Machines, o Options) (*Machines, error) {
	if count < 1 {
		return nil, errors.New("there are no classes")
	}
	o, err := o.withDefaults(len(classes))
	if err != nil {
		return nil, err
	}
	costs, err := o.costs(classes, count)
	if err != nil {
		return nil, err
	}
	first := 0 // the class of the first machine
	if count == 2 {
		first = 1
	}
	m := &Machines{Coefficients: matrix.New(count-first, len(classes)), Classes: count, Converged: true}
	if start != nil && (start.Coefficients.Rows != count-first || start.Coefficients.Cols != len(classes)) {
		return nil, errors.New("the machines to start from have other rows or classes")
	}
	positive := make([]bool, len(classes))
	for machine := range count - first {
		for i, class := range classes {
			positive[i] = class == first+machine
		}
		solution, err := s.Binary(ctx, positive, costs, start.alpha(machine), o)
		if err != nil {
			return nil, err
		}
		m.add(positive, solution)
	}
	return m, nil
}

// alpha returns one machine's α, or nil if there are no machines.
func (m *Machines) alpha(machine int) []float64 {
	if m == nil {
		return nil
	}
	alpha := make([]float64, m.Coefficients.Cols)
	for i, c := range m.Coefficients.Row(machine) {
		alpha[i] = math.Abs(float64(c))
	}
	return alpha
}

// add records the next machine.
func (m *Machines) add(positive []bool, s Solution) {
	coefficients := m.Coefficients.Row(len(m.Bias))
	for i, alpha := range s.Alpha {
		if alpha > 0 && !positive[i] {
			alpha = -alpha
		}
		coefficients[i] = float32(alpha)
	}
	m.Bias = append(m.Bias, float32(s.Bias))
	m.Converged, m.Gap, m.Iterations = m.Converged && s.Converged, max(m.Gap, s.Gap), m.Iterations+s.Iterations
}

// Support returns, in order, the training rows that any machine uses.
func (m *Machines) Support() []int {
	rows := []int{}
	for i := range m.Coefficients.Cols {
		for machine := range m.Coefficients.Rows {
			if m.Coefficients.Row(machine)[i] != 0 {
				rows = append(rows, i)
				break
			}
		}
	}
	return rows
}

// Decide takes the kernel values between queries and the training rows, a query to a row, and returns
// each query's decision for each class. The largest wins. With two classes they are −f and f.
func (m *Machines) Decide(values matrix.Dense) matrix.Dense {
	if values.Cols != m.Coefficients.Cols {
		panic("svm: the kernel values do not match the training rows")
	}
	sums := matrix.New(values.Rows, m.Coefficients.Rows)
	kernel.Block(sums, kernel.Linear, values.RowViews(), m.Coefficients.RowViews(), nil, nil)
	decisions := matrix.New(values.Rows, m.Classes)
	for query := range values.Rows {
		row := decisions.Row(query)
		for machine, sum := range sums.Row(query) {
			row[m.Classes-sums.Cols+machine] = sum + m.Bias[machine]
		}
		if sums.Cols < m.Classes {
			row[0] = -row[1]
		}
	}
	return decisions
}
