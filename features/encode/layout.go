// Package encode turns any number of local descriptors into one vector of fixed length:
// a bag of visual words, or a Fisher vector.
//
// A [Sampler] keeps some rows of the training descriptors, [Fit] learns a [Vocabulary] from
// them, and an [Encoder] then takes a clip's or an image's rows as they stream past.
// [Features] is what a source of descriptors implements.
package encode

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// Features is a kind of local descriptor, with its settings.
type Features interface {
	// Reading says how frames should be decoded.
	Reading() video.Options
	// Layout says what a row holds.
	Layout() Layout
	// Start begins one clip or image. The rows given to emit are valid during the call only.
	Start(emit func(rows matrix.Dense)) Describer
}

// A Describer takes one clip's frames in order, or one image. Index and Time need not start at 0.
type Describer interface {
	Add(video.Frame)
	// Close emits whatever is left.
	Close()
}

// Layout says what a row of descriptors holds, and how it is best encoded.
type Layout struct {
	// Width is the length of a row.
	Width    int       `json:"width"`
	Channels []Channel `json:"channels"`
	// X and Y are the columns of the position, in 0..1. Only a [Grid] reads them.
	X int `json:"x"`
	Y int `json:"y"`
}

// A Channel is a run of columns that has a vocabulary of its own.
type Channel struct {
	Name   string `json:"name"`
	Offset int    `json:"offset"`
	Size   int    `json:"size"`
	// Weight scales the channel's part of the vector against the others. Zero means 1.
	Weight float64 `json:"weight,omitempty"`
	// Only limits the channel to some rows. Nil means all.
	Only *Match `json:"only,omitempty"`
	// Words and Fisher are the settings for each [Kind].
	Words  Plan `json:"words,omitzero"`
	Fisher Plan `json:"fisher,omitzero"`
}

// Match picks the rows that hold a value in a column.
type Match struct {
	Column int     `json:"column"`
	Value  float32 `json:"value"`
}

// A Plan says how one channel is encoded. The zero value works.
type Plan struct {
	// Size is the number of words or Gaussians, unless [Options] gives one. Zero means 4,000 or 256.
	Size int `json:"size,omitempty"`
	// Dimensions is how many principal components are kept. Zero means half the channel's
	// size for Fisher vectors, and no projection for words.
	Dimensions int `json:"dimensions,omitempty"`
	// Extra lists columns to append after the projection, multiplied by ExtraWeight. Zero means 1.
	Extra       []int   `json:"extra,omitempty"`
	ExtraWeight float64 `json:"extra_weight,omitempty"`
	// Pyramid lists grids over the picture. Each of their regions is encoded apart. Nil means the whole picture.
	Pyramid []Grid `json:"pyramid,omitempty"`
	// Intra brings each Gaussian's part of a Fisher vector to one length.
	Intra bool `json:"intra,omitempty"`
}

// A Grid cuts the picture into equal regions.
type Grid struct {
	Across int `json:"across"`
	Down   int `json:"down"`
}

// Kind is a way of encoding.
type Kind string

// The kinds of encoding.
const (
	// Words counts the rows nearest to each centre. Each channel's histogram sums to its weight.
	Words Kind = "words"
	// Fisher is the gradient of the rows' likelihood under a mixture of Gaussians. It has length 1.
	Fisher Kind = "fisher"
)

// These limits are far above any published setting. They bound what an untrusted vocabulary can allocate.
const (
	maxWidth = 1 << 16
	maxCells = 256
	// maxSums bounds the sums that an encoder holds, and the length of its vector.
	maxSums = 1 << 26
	// maxWeight keeps squared weights within float32.
	maxWeight = 1e6
)

// plan returns the channel's settings for a kind, with the defaults filled in.
func (c Channel) plan(kind Kind) Plan {
	p := c.Words
	p.Size = cmp.Or(p.Size, 4000)
	if kind == Fisher {
		p = c.Fisher
		p.Size, p.Dimensions = cmp.Or(p.Size, 256), cmp.Or(p.Dimensions, (c.Size+1)/2)
	}
	p.ExtraWeight = cmp.Or(p.ExtraWeight, 1)
	if len(p.Pyramid) == 0 {
		p.Pyramid = []Grid{{1, 1}}
	}
	return p
}

// pointSize returns the length of the points that the channel's codebook sees.
func (c Channel) pointSize(p Plan) int { return cmp.Or(p.Dimensions, c.Size) + len(p.Extra) }

func (c Channel) takes(row []float32) bool {
	return c.Only == nil || row[c.Only.Column] == c.Only.Value
}

// Complete returns how many of the rows every channel takes. Of trajectories, those are the ones that move.
func (l Layout) Complete(rows matrix.Dense) (n int) {
	for i := range rows.Rows {
		if !slices.ContainsFunc(l.Channels, func(c Channel) bool { return !c.takes(rows.Row(i)) }) {
			n++
		}
	}
	return n
}

func (l Layout) check(kind Kind) error {
	switch {
	case kind != Words && kind != Fisher:
		return fmt.Errorf("the encoding must be %s or %s, not %q", Words, Fisher, kind)
	case len(l.Channels) == 0 || l.Width < 1 || l.Width > maxWidth || l.lacks(l.X) || l.lacks(l.Y):
		return errors.New("the descriptors' layout needs a width, a channel, and a position within the row")
	}
	for _, c := range l.Channels {
		if err := l.checkChannel(c, c.plan(kind)); err != nil {
			return fmt.Errorf("channel %q: %w", c.Name, err)
		}
	}
	return nil
}

func (l Layout) lacks(column int) bool { return column < 0 || column >= l.Width }

func (l Layout) checkChannel(c Channel, p Plan) error {
	switch {
	case l.lacks(c.Offset) || c.Size < 1 || c.Size > l.Width-c.Offset,
		slices.ContainsFunc(p.Extra, l.lacks), c.Only != nil && l.lacks(c.Only.Column):
		return errors.New("a column lies outside the row")
	case p.Size < 0 || p.Dimensions < 0 || p.Dimensions > c.Size:
		return errors.New("a size is out of range")
	case !(c.Weight >= 0 && c.Weight <= maxWeight && math.Abs(p.ExtraWeight) <= maxWeight):
		return errors.New("a weight is out of range")
	case finest(p.Pyramid) == Grid{}:
		return fmt.Errorf("the pyramid's grids must be positive, and cut the picture into at most %d pieces", maxCells)
	}
	return nil
}
