package pska

import (
	"errors"
	"math"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// A Gate divides the columns into bands, each with a kernel of its own, and says how much each counts for a sample:
//
//	k(a, b) = Σₘ ηₘ(a)·ηₘ(b)·exp(−γₘ Σ_{l in band m} d(a_l, b_l)),    η(x) = √softmax(Weights·(x − Centre) + Bias)
//
// The square root keeps k(x, x) at 1, so that a gate cannot lower the objective by merely enlarging the kernel.
type Gate struct {
	// Ends has the column at which each band ends.
	Ends   []int     `json:"ends"`
	Gammas []float64 `json:"gammas"`
	// Weights has a row for each band.
	Weights matrix.Dense `json:"weights,omitzero"`
	Bias    []float32    `json:"bias,omitzero"`
	Centre  []float32    `json:"centre,omitzero"`
}

// EvenBands returns the ends of count bands that share the columns evenly, or of one for each column if they are fewer.
func EvenBands(columns, count int) []int { return append(spread(columns, count)[1:], columns) }

func checkBands(ends []int, columns int) error {
	from := 0
	for _, end := range ends {
		if end <= from {
			return errors.New("each band must end after the one before")
		}
		from = end
	}
	if from != columns || len(ends) > MaxBands {
		return errors.New("the bands are too many, or do not cover the columns")
	}
	return nil
}

// band returns views of band m of the rows.
func (g *Gate) band(m int, rows [][]float32) [][]float32 {
	from, views := 0, make([][]float32, len(rows))
	if m > 0 {
		from = g.Ends[m-1]
	}
	for i, row := range rows {
		views[i] = row[from:g.Ends[m]]
	}
	return views
}

// centre sets dst to row less the centre.
func (g *Gate) centre(dst, row []float32) {
	copy(dst, row)
	simd.Axpy(dst, -1, g.Centre)
}

// open returns η, with a row for each band and a column for each of the rows.
func (g *Gate) open(rows [][]float32) matrix.Dense {
	eta := matrix.New(len(g.Ends), len(rows))
	centred, shares := make([]float32, len(g.Centre)), make([]float32, len(g.Ends))
	for i, row := range rows {
		g.centre(centred, row)
		for m := range shares {
			shares[m] = simd.Dot(centred, g.Weights.Row(m)) + g.Bias[m]
		}
		if !matrix.Finite(shares) { // a wild row overflowed
			copy(shares, g.Bias)
		}
		simd.Affine(shares, 1, shares, -slices.Max(shares))
		simd.Exp(shares, shares, 1)
		var total float64
		for _, share := range shares {
			total += float64(share)
		}
		for m, share := range shares {
			eta.Row(m)[i] = float32(math.Sqrt(float64(share) / total))
		}
	}
	return eta
}

// addGated adds etaA[i]·etaB[j]·values[i][j] to dst[i][j].
func addGated(dst, values matrix.Dense, etaA, etaB []float32) {
	row := make([]float32, dst.Cols)
	for i, a := range etaA {
		simd.Affine(row, a, etaB, 0)
		simd.MulAdd(dst.Row(i), row, values.Row(i))
	}
}

// gated is the [adaptation] of [Classifier.Gate].
type gated struct{ *Classifier }

func (c gated) check() error {
	g := c.Gate
	if bands := len(g.Ends); len(g.Gammas) != bands || len(g.Bias) != bands || g.Weights.Rows != bands ||
		g.Weights.Cols != c.Width() || len(g.Centre) != c.Width() {
		return errors.New("the gate does not match its bands and the support vectors")
	}
	if !wellFormed(g.Weights) || !matrix.Finite(g.Bias) || !matrix.Finite(g.Centre) ||
		slices.ContainsFunc(g.Gammas, func(gamma float64) bool { return !positive(gamma) }) {
		return errors.New("a value of the gate is out of range")
	}
	return checkBands(g.Ends, c.Width())
}

func (c gated) decider() batchFunc {
	g, rows := c.Gate, c.Rows.RowViews()
	etaRows := g.open(rows)
	return func(dst matrix.Dense, queries [][]float32) {
		eta, values, total := g.open(queries), matrix.New(len(queries), len(rows)), matrix.New(len(queries), len(rows))
		for m, gamma := range g.Gammas {
			kernel.Block(values, c.Distance, g.band(m, queries), g.band(m, rows), nil, nil)
			kernel.Exp(values.Data, values.Data, gamma)
			addGated(total, values, eta.Row(m), etaRows.Row(m))
		}
		copy(dst.Data, c.Machines.Decide(total).Data)
	}
}

// judge gives each band its η, as a share of the row's largest.
func (c gated) judge() batchFunc {
	return func(z matrix.Dense, rows [][]float32) {
		eta, most := c.Gate.open(rows), make([]float32, len(rows))
		for k, v := range eta.Data {
			most[k%len(rows)] = max(most[k%len(rows)], v)
		}
		for m := range eta.Rows {
			for i, band := range c.Gate.band(m, z.RowViews()) {
				simd.Affine(band, 0, band, eta.Row(m)[i]/most[i])
			}
		}
	}
}
