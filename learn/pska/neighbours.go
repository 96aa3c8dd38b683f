package pska

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

const (
	// defaultTau was chosen by cross-validation: less loses accuracy on clean data, and more wins back less from spikes.
	defaultTau = 3
	// leastLimit bounds the limit from the neighbours, as a share of that from the median. With few
	// columns neighbours are very close, and a wild row would otherwise come out close to every other.
	leastLimit = 0.25
	// maxReferences bounds the rows among which neighbours are sought, and so the time and the size of the classifier.
	maxReferences = 2048
	// The limits are quantiles over a sample of rows: about sampleEntries values, but at least leastSample rows.
	sampleEntries = 1 << 21
	leastSample   = 64
)

// NeighbourOptions are the settings of [FitNeighbours]. The zero value works.
type NeighbourOptions struct {
	// Tau is how many times further from its neighbours than usual an entry may be and keep z = 1.
	// It is squared for the squared ℓ2 distance. Zero means 3.
	Tau float64
}

// Neighbours estimates reliabilities without labels: an entry is unreliable
// if it is unusually far from the same entry of the most similar training rows.
type Neighbours struct {
	// Z holds the reliabilities of the training rows.
	Z matrix.Dense
	// Distance and Limits are as in [Classifier], and References lists the rows that may be neighbours.
	Distance   kernel.Distance
	Limits     matrix.Dense
	References []int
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

// FitNeighbours estimates the reliabilities of the rows x. It does not use their plain distances, which wild values spoil.
func FitNeighbours(ctx context.Context, d kernel.Distance, x [][]float32, o NeighbourOptions) (*Neighbours, error) {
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
	n := &Neighbours{Z: matrix.New(len(x), width), Distance: d, Limits: matrix.New(limitRows, width), References: spread(len(x), maxReferences)}
	picks := spread(len(x), max(leastSample, sampleEntries/width))
	sample := copyRows(x, picks)
	centre := n.Limits.Row(limitCentre)
	columnQuantiles(centre, sample, 0.5)
	for _, row := range sample.RowViews() {
		kernel.Terms(row, d, row, centre)
	}
	setLimits(n.Limits.Row(limitFromCentre), sample, tau)

	references, self := make([][]float32, len(n.References)), slices.Repeat([]int{-1}, len(x))
	for k, i := range n.References {
		references[k], self[i] = x[i], k
	}
	judge := newEstimator(d, n.Limits, references)
	err := inBatches(ctx, len(x), func(from, to int) { judge.residuals(n.Z.Slice(from, to), x[from:to], self[from:to]) })
	if err != nil {
		return nil, err
	}
	limits := n.Limits.Row(limitFromNeighbours)
	setLimits(limits, copyRows(n.Z.RowViews(), picks), tau)
	for l, wide := range n.Limits.Row(limitFromCentre) {
		limits[l] = max(limits[l], leastLimit*wide)
	}
	judge.trust(n.Z)
	return n, nil
}

// Classifier returns the classifier of machines m, which were trained on the
// rows x with the reliabilities n.Z. It estimates the reliabilities of its queries in the same way.
func (n *Neighbours) Classifier(gamma float64, x [][]float32, m *svm.Machines) *Classifier {
	rows := slices.Clone(n.References)
	for _, i := range m.Support() {
		if _, found := slices.BinarySearch(n.References, i); !found {
			rows = append(rows, i)
		}
	}
	c := restrict(n.Distance, gamma, x, m, rows)
	c.Z, c.Limits, c.References = copyRows(n.Z.RowViews(), rows), n.Limits, len(n.References)
	return c
}

// columnQuantiles sets dst to a quantile of each column of m.
func columnQuantiles(dst []float32, m matrix.Dense, share float64) {
	column := make([]float32, m.Rows)
	for l := range dst {
		for i := range column {
			column[i] = m.Data[i*m.Cols+l]
		}
		dst[l] = quantile(column, share)
	}
}

// setLimits sets dst to τ times each column's usual residual, and overwrites the residuals. The usual residual is the
// column's upper quartile plus the median of all that are positive, which spares the rare values of sparse columns.
func setLimits(dst []float32, residuals matrix.Dense, tau float64) {
	columnQuantiles(dst, residuals, 0.75)
	positives := slices.DeleteFunc(residuals.Data, func(r float32) bool { return r == 0 })
	simd.Affine(dst, float32(tau), dst, float32(tau)*quantile(positives, 0.5))
}
