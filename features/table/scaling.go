package table

import (
	"math"
	"slices"
)

const (
	// A column's spread is this quantile of its distances from the median, leaving
	// out those that are zero. Up to a quarter of them may be wild without moving it.
	spreadQuantile = 0.75
	// A non-negative column stays unshifted if its median is within this many spreads
	// of zero: zeros stay zeros, and float32 still resolves its differences.
	nearZero = 16
	// Scaled values are clamped here, so that a sum of a million squares is far from overflowing.
	maxScaled = 1e6
	// This many values fix a median and a quartile to about a thirtieth of the spread.
	maxSample = 2048
	// A column with fewer sampled values that differ from its median is measured on every row.
	minDiffering = 32
)

// Scaling brings a table's columns to like sizes: x becomes (x − Shift) × Factor.
// The zero value changes nothing.
type Scaling struct {
	Shift  []float32 `json:"shift,omitzero"`
	Factor []float32 `json:"factor,omitzero"`
}

// FitScaling measures each column of the rows, which must be finite, in a way that
// wild values do not upset.
//
// Factor is 1 over the column's spread: the 75th percentile of its non-zero distances
// from the median. So a column of 0 and 1 stays as it is. A constant one gets 0.
// Shift is the median, or 0 if the column is non-negative with its median within 16
// spreads of zero. With keepSign, as the χ² distance needs, it is always 0.
//
// Up to 2,048 rows, their order does not matter. Of more, a sample spread through them is used.
func FitScaling(rows [][]float32, keepSign bool) Scaling {
	if len(rows) == 0 {
		return Scaling{}
	}
	lowest, highest := extremes(rows)
	s := Scaling{Shift: make([]float32, len(lowest)), Factor: make([]float32, len(lowest))}
	sample := sampleOf(rows)
	sampled, all := columnReader{rows: sample}, columnReader{rows: rows}
	var distances []float64
	for j := range lowest {
		median, spread := float64(lowest[j]), 0.0
		if lowest[j] < highest[j] {
			values := sampled.column(j)
			// The lower median is one of the values, so a column of 0 and 1 has only distances of 1.
			median = nth(values, (len(values)-1)/2)
			distances = distancesFrom(distances[:0], values, median)
			if len(distances) < minDiffering && len(sample) < len(rows) {
				distances = distancesFrom(distances[:0], all.column(j), median)
			}
			spread = nth(distances, int(spreadQuantile*float64(len(distances)-1)))
			s.Factor[j] = float32(min(1/spread, math.MaxFloat32))
		}
		if !keepSign && (lowest[j] < 0 || median > nearZero*spread) {
			s.Shift[j] = float32(median)
		}
	}
	return s
}

// Apply scales a finite row in place. The results lie within ±1e6.
func (s Scaling) Apply(row []float32) {
	for j, factor := range s.Factor {
		scaled := (float64(row[j]) - float64(s.Shift[j])) * float64(factor)
		if math.Abs(scaled) > maxScaled {
			scaled = math.Copysign(maxScaled, scaled)
		}
		row[j] = float32(scaled)
	}
}

func extremes(rows [][]float32) (lowest, highest []float32) {
	lowest, highest = slices.Clone(rows[0]), slices.Clone(rows[0])
	for _, row := range rows {
		for j, value := range row {
			if value < lowest[j] {
				lowest[j] = value
			} else if value > highest[j] {
				highest[j] = value
			}
		}
	}
	return lowest, highest
}

// sampleOf takes one row from each of maxSample equal stretches. Its place in the
// stretch varies, so that classes that take turns are all seen.
func sampleOf(rows [][]float32) [][]float32 {
	if len(rows) <= maxSample {
		return rows
	}
	sample := make([][]float32, maxSample)
	for i := range sample {
		start, end := i*len(rows)/maxSample, (i+1)*len(rows)/maxSample
		_, place := math.Modf(float64(i) * math.Phi)
		sample[i] = rows[start+int(place*float64(end-start))]
	}
	return sample
}

// columnReader copies columns out of rows a cache line at a time. Ask for them in rising order.
type columnReader struct {
	rows       [][]float32
	first, end int // The columns in values.
	values     []float64
}

// column returns a copy of column j, which the caller may reorder.
func (c *columnReader) column(j int) []float64 {
	count := len(c.rows)
	if j >= c.end {
		c.first, c.end = j, min(j+columnsAtOnce, len(c.rows[0]))
		c.values = slices.Grow(c.values[:0], (c.end-j)*count)[:(c.end-j)*count]
		for i, row := range c.rows {
			for k, value := range row[j:c.end] {
				c.values[k*count+i] = float64(value)
			}
		}
	}
	return c.values[(j-c.first)*count:][:count]
}

// distancesFrom appends the values' distances from a centre, except those that are zero.
func distancesFrom(dst, values []float64, centre float64) []float64 {
	for _, value := range values {
		if value != centre {
			dst = append(dst, math.Abs(value-centre))
		}
	}
	return dst
}

// nth returns the value that sorting would put at index n, and reorders the values.
// It is Hoare's selection, which takes a fraction of a sort's time.
func nth(values []float64, n int) float64 {
	low, high := 0, len(values)-1
	for low < high {
		pivot, left, right := values[n], low, high
		for left <= right {
			for values[left] < pivot {
				left++
			}
			for values[right] > pivot {
				right--
			}
			if left <= right {
				values[left], values[right] = values[right], values[left]
				left, right = left+1, right-1
			}
		}
		if right < n {
			low = left
		}
		if n < left {
			high = right
		}
	}
	return values[n] + 0 // Adding zero turns −0 into 0, whichever came first.
}
