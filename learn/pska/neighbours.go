package pska

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

const (
	defaultTau = 3
	// neighbourCount is how many rows an entry is compared with.
	neighbourCount = 10
	// maxReferences bounds the rows among which neighbours are sought, and so the time and the size of the classifier.
	maxReferences = 2048
	// The limits are quantiles over a sample of rows: about sampleEntries values, but at least leastSample rows.
	sampleEntries = 1 << 21
	leastSample   = 64
)

// The rows of [Classifier.Limits].
const (
	limitCentre = iota
	limitFromCentre
	limitFromNeighbours
	limitRows
)

// NeighbourOptions are the settings of [FitNeighbours]. The zero value works.
type NeighbourOptions struct {
	// Tau is how many times further from its neighbours than usual an entry may be and keep z = 1. Zero means 3.
	Tau float64
}

// Neighbours estimates reliabilities without labels: an entry is unreliable
// if it is unusually far from the same entry of the most similar training rows.
type Neighbours struct {
	// Z holds the reliabilities of the training rows.
	Z matrix.Dense

	distance   kernel.Distance
	limits     matrix.Dense
	references []int
}

func checkDistance(d kernel.Distance) error {
	if d == kernel.Linear {
		return errLinear
	}
	if !slices.Contains(kernel.Distances, d) {
		return fmt.Errorf("unknown distance %q", d)
	}
	return nil
}

// FitNeighbours estimates the reliabilities of the rows x. The plain distances are not
// read, because wild values spoil them: sums may be nil.
func FitNeighbours(ctx context.Context, d kernel.Distance, x [][]float32, _ kernel.Source, o NeighbourOptions) (*Neighbours, error) {
	tau := cmp.Or(o.Tau, defaultTau)
	if !positive(tau) {
		return nil, fmt.Errorf("tau is %g, but must be positive", tau)
	}
	if err := cmp.Or(checkDistance(d), checkRows(x)); err != nil {
		return nil, err
	}
	if d == kernel.L2 {
		tau *= tau
	}
	width := len(x[0])
	n := &Neighbours{Z: matrix.New(len(x), width), distance: d, limits: matrix.New(limitRows, width), references: spread(len(x), maxReferences)}
	picks := spread(len(x), max(leastSample, sampleEntries/width))
	sample := copyRows(x, picks)
	centre := n.limits.Row(limitCentre)
	columnQuantiles(centre, sample, 0.5)
	for _, row := range sample.RowViews() {
		kernel.Terms(row, d, row, centre)
	}
	setLimits(n.limits.Row(limitFromCentre), sample, tau)

	references, self := make([][]float32, len(n.references)), slices.Repeat([]int{-1}, len(x))
	for k, i := range n.references {
		references[k], self[i] = x[i], k
	}
	judge := newEstimator(d, n.limits, references)
	err := inBatches(ctx, len(x), func(from, to int) { judge.residuals(n.Z.Slice(from, to), x[from:to], self[from:to]) })
	if err != nil {
		return nil, err
	}
	setLimits(n.limits.Row(limitFromNeighbours), copyRows(n.Z.RowViews(), picks), tau)
	for _, row := range n.Z.RowViews() {
		trust(row, n.limits.Row(limitFromNeighbours))
	}
	return n, nil
}

// Classifier returns the classifier of machines m, which were trained on the
// rows x with the reliabilities n.Z. It estimates the reliabilities of its queries in the same way.
func (n *Neighbours) Classifier(gamma float64, x [][]float32, m *svm.Machines) *Classifier {
	rows := slices.Clone(n.references)
	for _, i := range m.Support() {
		if _, found := slices.BinarySearch(n.references, i); !found {
			rows = append(rows, i)
		}
	}
	c := restrict(n.distance, gamma, x, m, rows)
	c.Z, c.Limits, c.References = copyRows(n.Z.RowViews(), rows), n.limits, len(n.references)
	return c
}

func columnQuantiles(dst []float32, m matrix.Dense, share float64) {
	column := make([]float32, m.Rows)
	for l := range dst {
		for i := range column {
			column[i] = m.Data[i*m.Cols+l]
		}
		dst[l] = quantile(column, share)
	}
}

func setLimits(dst []float32, residuals matrix.Dense, tau float64) {
	columnQuantiles(dst, residuals, 0.75)
	positives := slices.DeleteFunc(residuals.Data, func(r float32) bool { return r == 0 })
	simd.Affine(dst, float32(tau), dst, float32(tau)*quantile(positives, 0.5))
}

// trust replaces each residual by its reliability.
func trust(residuals, limits []float32) {
	for l, r := range residuals {
		residuals[l] = 1
		if r > limits[l] {
			residuals[l] = limits[l] / r
		}
	}
}

type estimator struct {
	distance kernel.Distance
	limits   matrix.Dense
	tamed    [][]float32
}

func newEstimator(d kernel.Distance, limits matrix.Dense, references [][]float32) *estimator {
	e := &estimator{distance: d, limits: limits}
	e.tamed = e.tame(references)
	return e
}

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

func (e *estimator) residuals(dst matrix.Dense, rows [][]float32, self []int) {
	nearness, terms := matrix.New(len(rows), len(e.tamed)), make([]float32, dst.Cols)
	kernel.Block(nearness, e.distance, e.tame(rows), e.tamed, nil, nil)
	simd.Affine(nearness.Data, -1, nearness.Data, 0)
	for i, row := range rows {
		if self != nil && self[i] >= 0 {
			nearness.Row(i)[self[i]] = -math.MaxFloat32
		}
		nearest := largest(nearness.Row(i), neighbourCount, -math.MaxFloat32)
		for _, j := range nearest {
			kernel.Terms(terms, e.distance, row, e.tamed[j])
			simd.Axpy(dst.Row(i), 1/float32(len(nearest)), terms)
		}
	}
}

func (e *estimator) reliabilities(dst matrix.Dense, rows [][]float32, self []int) {
	e.residuals(dst, rows, self)
	for _, row := range dst.RowViews() {
		trust(row, e.limits.Row(limitFromNeighbours))
	}
}
