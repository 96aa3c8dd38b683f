package encode

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

// Version rises whenever the same rows would give another vocabulary or vector.
const Version = 2

// A Vocabulary is what [Fit] learns. It is safe for concurrent use,
// and must not be changed or copied once it has made an encoder.
type Vocabulary struct {
	Layout Layout `json:"layout"`
	Kind   Kind   `json:"kind"`
	// Codebooks has an entry for each channel.
	Codebooks []Codebook `json:"codebooks"`

	prepare  sync.Once
	channels []*channel
}

// A Codebook is one channel's vocabulary. Matrices that its kind does not use are empty.
type Codebook struct {
	// Mean is one row, which is subtracted before projecting on to each row of Axes.
	Mean matrix.Dense `json:"mean,omitzero"`
	Axes matrix.Dense `json:"axes,omitzero"`
	// Centres has a row for each word, or for each Gaussian's mean.
	Centres matrix.Dense `json:"centres,omitzero"`
	// Variances has a row for each Gaussian, and Weights is one row.
	Variances matrix.Dense `json:"variances,omitzero"`
	Weights   matrix.Dense `json:"weights,omitzero"`
}

func (b Codebook) mixture() cluster.Mixture {
	return cluster.Mixture{Weights: b.Weights.Data, Means: b.Centres, Variances: b.Variances}
}

// regionSize returns how many values a region takes in the vector.
func (b Codebook) regionSize(kind Kind) int {
	if kind == Fisher {
		return 2*len(b.Centres.Data) + b.Centres.Rows
	}
	return b.Centres.Rows
}

// Size returns the length of an encoded vector.
func (v *Vocabulary) Size() (size int) {
	for i, c := range v.Layout.Channels {
		for _, g := range c.plan(v.Kind).Pyramid {
			size += g.cells() * v.Codebooks[i].regionSize(v.Kind)
		}
	}
	return size
}

// Check reports whether a vocabulary read from a file is safe to use.
func (v *Vocabulary) Check() error {
	if err := v.Layout.check(v.Kind); err != nil {
		return err
	}
	if len(v.Codebooks) != len(v.Layout.Channels) {
		return fmt.Errorf("the vocabulary has %d codebooks for %d channels", len(v.Codebooks), len(v.Layout.Channels))
	}
	sums := 0
	for i, c := range v.Layout.Channels {
		book, p := v.Codebooks[i], c.plan(v.Kind)
		if err := book.check(c, p, v.Kind); err != nil {
			return fmt.Errorf("the vocabulary of channel %q: %w", c.Name, err)
		}
		sums += len(p.Pyramid) * finest(p.Pyramid).cells() * book.regionSize(v.Kind)
	}
	if sums > maxSums {
		return fmt.Errorf("the vocabulary is too large: encoding needs %d sums, and the limit is %d", sums, maxSums)
	}
	return nil
}

func (b Codebook) check(c Channel, p Plan, kind Kind) error {
	fits := func(m matrix.Dense, rows, cols int) bool {
		return m.Rows == rows && m.Cols == cols && len(m.Data) == rows*cols && matrix.Finite(m.Data)
	}
	notPositive := func(v float32) bool { return v <= 0 }
	k, size := b.Centres.Rows, c.pointSize(p)
	switch {
	case k < 1 || k > maxSums || !fits(b.Centres, k, size),
		p.Dimensions > 0 && (!fits(b.Mean, 1, c.Size) || !fits(b.Axes, p.Dimensions, c.Size)),
		kind == Fisher && (!fits(b.Variances, k, size) || !fits(b.Weights, 1, k)):
		return errors.New("an array has the wrong shape, or holds NaN or infinity")
	case slices.ContainsFunc(b.Variances.Data, notPositive) || slices.ContainsFunc(b.Weights.Data, notPositive):
		return errors.New("a variance or weight is not positive")
	}
	return nil
}
