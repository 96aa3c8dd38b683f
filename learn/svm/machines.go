package svm

import (
	"context"
	"errors"
	"math"
	"slices"

	"example.com/kinema/internal/simd"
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
	j, err := s.newJob(ctx, classes, count, nil, o)
	if err != nil {
		return nil, err
	}
	m := &Machines{Coefficients: matrix.New(j.machines, len(classes)), Classes: count, Converged: true}
	if start != nil && (start.Coefficients.Rows != j.machines || start.Coefficients.Cols != len(classes)) {
		return nil, errors.New("the machines to start from have other rows or classes")
	}
	if err := j.train(ctx, start.alpha, m.add); err != nil {
		return nil, err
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
func (m *Machines) add(machine int, p *problem, s Solution) {
	coefficients := m.Coefficients.Row(machine)
	for i, beta := range p.beta {
		coefficients[i] = float32(beta)
	}
	m.Bias = append(m.Bias, float32(s.Bias))
	m.Converged, m.Gap, m.Iterations = m.Converged && s.Converged, max(m.Gap, s.Gap), m.Iterations+s.Iterations
}

// Support returns, in order, the training rows that any machine uses.
func (m *Machines) Support() []int {
	used := make([]int, m.Coefficients.Cols)
	for _, coefficients := range m.Coefficients.RowViews() {
		for i, c := range coefficients {
			used[i] |= bit(c != 0)
		}
	}
	return slices.DeleteFunc(upTo(len(used)), func(i int) bool { return used[i] == 0 })
}

// Decide takes the kernel values between queries and the training rows, a query to a row, and returns
// each query's decision for each class. The largest wins. With two classes they are −f and f.
func (m *Machines) Decide(values matrix.Dense) matrix.Dense {
	if values.Cols != m.Coefficients.Cols {
		panic("svm: the kernel values do not match the training rows")
	}
	return m.decide(values.Rows, max(values.Cols, 1), func(int, int) matrix.Dense { return values })
}

// DecideInTiles is [Machines.Decide] for kernel values that are never held whole, which is faster. It
// calls fill for each range of the training rows, to set the values between those and every query.
func (m *Machines) DecideInTiles(queries int, fill func(values matrix.Dense, from, to int)) matrix.Dense {
	room := tiles.Get().(*[]float32)
	defer tiles.Put(room)
	*room = slices.Grow((*room)[:0], queries*tileCols)
	return m.decide(queries, tileCols, func(from, to int) matrix.Dense {
		values := matrix.Dense{Rows: queries, Cols: to - from, Data: (*room)[:queries*(to-from)]}
		fill(values, from, to)
		return values
	})
}

func (m *Machines) decide(queries, step int, tile func(from, to int) matrix.Dense) matrix.Dense {
	sums, part := matrix.New(queries, m.Coefficients.Rows), make([]float32, queries*m.Coefficients.Rows)
	rows, coefficients := make([][]float32, queries), make([][]float32, sums.Cols)
	for from := 0; from < m.Coefficients.Cols; from += step {
		values := tile(from, min(from+step, m.Coefficients.Cols))
		for query := range rows {
			rows[query] = values.Row(query)
		}
		for machine := range coefficients {
			coefficients[machine] = m.Coefficients.Row(machine)[from:]
		}
		simd.DotBlock(part, rows, coefficients, values.Cols)
		simd.Axpy(sums.Data, 1, part)
	}
	decisions := matrix.New(queries, m.Classes)
	for query := range queries {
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
