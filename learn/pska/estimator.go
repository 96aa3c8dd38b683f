package pska

import (
	"errors"
	"math"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// neighbourCount is how many rows an entry is compared with.
const neighbourCount = 10

// The rows of [Classifier.Limits].
const (
	limitCentre = iota
	limitFromCentre
	limitFromNeighbours
	limitRows
)

// estimator gives training rows and queries their reliabilities, in the same way.
type estimator struct {
	distance   kernel.Distance
	limits     matrix.Dense
	references [][]float32 // tamed
}

func newEstimator(d kernel.Distance, limits matrix.Dense, references [][]float32) *estimator {
	e := &estimator{distance: d, limits: limits}
	e.references = e.tame(references)
	return e
}

// tame returns a copy of rows in which each entry that is too far from its column's median is that median.
// Otherwise a row with a wild value would have as its neighbours the rows that are wild in the same column.
func (e *estimator) tame(rows [][]float32) [][]float32 {
	tamed := matrix.New(len(rows), e.limits.Cols)
	centre, limits := e.limits.Row(limitCentre), e.limits.Row(limitFromCentre)
	for i, row := range rows {
		dst := tamed.Row(i)
		kernel.Terms(dst, e.distance, row, centre)
		for l, r := range dst {
			dst[l] = row[l]
			if r > limits[l] {
				dst[l] = centre[l]
			}
		}
	}
	return tamed.RowViews()
}

// residuals adds to dst each entry's mean distance to the same entry of its row's nearest references.
// For training rows, self says which reference each one is, or −1, so that it is not its own neighbour.
func (e *estimator) residuals(dst matrix.Dense, rows [][]float32, self []int) {
	const never = -math.MaxFloat32
	nearness, terms := matrix.New(len(rows), len(e.references)), make([]float32, dst.Cols)
	kernel.Block(nearness, e.distance, e.tame(rows), e.references, nil, nil)
	simd.Affine(nearness.Data, -1, nearness.Data, 0)
	for i, row := range rows {
		if self != nil && self[i] >= 0 {
			nearness.Row(i)[self[i]] = never
		}
		nearest := largest(nearness.Row(i), neighbourCount, never)
		for _, j := range nearest {
			kernel.Terms(terms, e.distance, row, e.references[j])
			simd.Axpy(dst.Row(i), 1/float32(len(nearest)), terms)
		}
	}
}

// trust replaces each residual r by z = min(1, limit / r). However wild an
// entry is, its z·d to an ordinary value is then about the limit.
func (e *estimator) trust(residuals matrix.Dense) {
	limits := e.limits.Row(limitFromNeighbours)
	for _, row := range residuals.RowViews() {
		for l, r := range row {
			row[l] = 1
			if r > limits[l] {
				row[l] = limits[l] / r
			}
		}
	}
}

// estimated is the [adaptation] of [Classifier.Z], whose queries are judged by their neighbours.
type estimated struct{ *Classifier }

func (c estimated) check() error {
	if c.References < 1 || c.References > c.Rows.Rows || c.Z.Rows != c.Rows.Rows || c.Z.Cols != c.Width() ||
		c.Limits.Rows != limitRows || c.Limits.Cols != c.Width() {
		return errors.New("the reliabilities or their limits do not match the support vectors")
	}
	if slices.Min(c.Z.Data) < 0 || slices.Max(c.Z.Data) > 1 || slices.Min(c.Limits.Data[c.Width():]) < 0 {
		return errors.New("a reliability or its limit is out of range")
	}
	return nil
}

// estimate returns the function that gives queries their z.
func (c estimated) estimate() batchFunc {
	e := newEstimator(c.Distance, c.Limits, c.Rows.RowViews()[:c.References])
	return func(z matrix.Dense, queries [][]float32) {
		e.residuals(z, queries, nil)
		e.trust(z)
	}
}

func (c estimated) decider() batchFunc {
	estimate, rows, zRows := c.estimate(), c.Rows.RowViews(), c.Z.RowViews()
	return func(dst matrix.Dense, queries [][]float32) {
		queries = clamped(queries)
		z := matrix.New(len(queries), c.Width())
		estimate(z, queries)
		zQueries := z.RowViews()
		c.weigh(dst, func(sums matrix.Dense, from, to int) {
			kernel.Block(sums, c.Distance, queries, rows[from:to], zQueries, zRows[from:to])
		})
	}
}

func (c estimated) judge() batchFunc {
	estimate := c.estimate()
	return func(z matrix.Dense, rows [][]float32) {
		estimate(z, clamped(rows))
		for k, row := range rows {
			if i := c.find(row); i >= 0 {
				copy(z.Row(k), c.Z.Row(i))
			}
		}
	}
}

// clamped returns a copy of rows whose distances cannot overflow, since 0·∞ would spoil a whole sum.
func clamped(rows [][]float32) [][]float32 {
	const most = 1e15
	copied := copyRows(rows, spread(len(rows), len(rows)))
	for k, v := range copied.Data {
		if v > most || v < -most {
			copied.Data[k] = max(-most, min(most, v))
		}
	}
	return copied.RowViews()
}
