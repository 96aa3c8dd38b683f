package encode

import "math"

// Sums is what an [Encoder] has learnt from some rows, before it is normalised. The sums of two sets of rows
// add up, value by value, to those of all the rows, but for rounding. They are about as long as the vector.
type Sums []float32

// Sums returns the sums of the rows so far.
func (e *Encoder) Sums() Sums {
	sums := make(Sums, 0, e.vocabulary.Size())
	for _, t := range e.tallies {
		sums = t.appendSums(sums)
	}
	return sums
}

// Merge takes the rows that another encoder of the same vocabulary has summed.
func (e *Encoder) Merge(sums Sums) {
	for _, t := range e.tallies {
		sums = t.merge(sums)
	}
}

func (t *wordTally) appendSums(sums Sums) Sums {
	for _, count := range t.counts {
		sums = append(sums, float32(count))
	}
	return sums
}

func (t *wordTally) merge(sums Sums) (rest Sums) {
	for i, count := range sums[:len(t.counts)] {
		whole := int(math.Round(float64(count))) // sums may have been scaled
		t.counts[i] += whole
		t.total += whole
	}
	return sums[len(t.counts):]
}

// appendSums gives, for each cell and Gaussian, the sums of γ, of γ·x and of γ·x².
func (t *fisherTally) appendSums(sums Sums) Sums {
	moments := make([]float64, 2*t.book.Centres.Cols)
	for cell := range t.cells {
		for k := range t.book.Centres.Rows {
			clear(moments)
			sums = append(sums, float32(t.addTo(moments, cell, k)))
			for _, moment := range moments {
				sums = append(sums, float32(moment))
			}
		}
	}
	return sums
}

func (t *fisherTally) merge(sums Sums) (rest Sums) {
	if t.merged == nil {
		t.merged = make([]float64, len(t.cells)*t.book.Centres.Rows*(1+2*t.book.Centres.Cols))
	}
	for i, sum := range sums[:len(t.merged)] {
		t.merged[i] += float64(sum)
	}
	return sums[len(t.merged):]
}

// addTo adds Gaussian k's sums of γ·x and γ·x² in a cell to moments, and returns its sum of γ.
func (t *fisherTally) addTo(moments []float64, cell, k int) (count float64) {
	t.cells[cell].AddTo(moments, k)
	if count = t.cells[cell].Counts[k]; t.merged == nil {
		return count
	}
	merged := t.merged[(cell*t.book.Centres.Rows+k)*(1+len(moments)):]
	for l := range moments {
		moments[l] += merged[1+l]
	}
	return count + merged[0]
}
