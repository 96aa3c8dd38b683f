package encode

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

const (
	// A vocabulary shrinks until it has this many sample rows for each word or Gaussian.
	rowsPerWord     = 5
	rowsPerGaussian = 40
	// wordRounds of k-means take nearly all the fall in distortion that more would.
	wordRounds = 8
)

// Options configures [Fit]. The zero value works.
type Options struct {
	// Kind is the encoding. Empty means [Fisher].
	Kind Kind `json:"kind,omitempty"`
	// Size is the number of words or Gaussians in each channel. Zero leaves it to the layout.
	Size int    `json:"size,omitempty"`
	Seed uint64 `json:"seed,omitempty"`
}

// Fit learns a vocabulary from sample rows. A channel gets fewer words or Gaussians than
// were asked for if the sample is too small for them, and one if the sample is empty.
func Fit(ctx context.Context, l Layout, sample matrix.Dense, o Options) (*Vocabulary, error) {
	v := &Vocabulary{Layout: l, Kind: cmp.Or(o.Kind, Fisher)}
	if err := l.check(v.Kind); err != nil {
		return nil, err
	}
	switch {
	case o.Size < 0:
		return nil, fmt.Errorf("a vocabulary cannot have a size of %d", o.Size)
	case sample.Rows > 0 && sample.Cols != l.Width:
		return nil, fmt.Errorf("the sample's rows have %d values, not %d", sample.Cols, l.Width)
	case !matrix.Finite(sample.Data):
		return nil, errors.New("the sample of descriptors holds NaN or infinity")
	}
	for _, c := range l.Channels {
		book, err := fitChannel(ctx, c, v.Kind, sample, o)
		if err != nil {
			return nil, fmt.Errorf("fitting the vocabulary of channel %q: %w", c.Name, err)
		}
		v.Codebooks = append(v.Codebooks, book)
	}
	if err := v.Check(); err != nil {
		return nil, err
	}
	return v, nil
}

func fitChannel(ctx context.Context, c Channel, kind Kind, sample matrix.Dense, o Options) (book Codebook, err error) {
	p := c.plan(kind)
	if p.Dimensions > 0 {
		if book.Mean, book.Axes, err = principalAxes(c, sample, p.Dimensions); err != nil {
			return book, err
		}
	}
	points := matrix.New(max(sample.Rows, 1), c.pointSize(p))
	filled := 0
	r := reader{projection: newProjection(c, p, book)}
	r.each(sample, func(batch matrix.Dense, _ [][]float32) { filled += copy(points.Data[filled:], batch.Data) })
	points = points.Slice(0, max(filled/points.Cols, 1))

	size := func(rowsEach int) int { return max(1, min(cmp.Or(o.Size, p.Size), points.Rows/rowsEach)) }
	if kind == Words {
		found, err := cluster.KMeans(ctx, points, size(rowsPerWord), cluster.Options{Rounds: wordRounds, Seed: o.Seed})
		book.Centres = found.Centres
		return book, err
	}
	found, err := cluster.FitMixture(ctx, points, size(rowsPerGaussian), cluster.Options{Seed: o.Seed})
	book.Centres, book.Variances = found.Means, found.Variances
	book.Weights = matrix.Dense{Rows: 1, Cols: len(found.Weights), Data: found.Weights}
	return book, err
}
