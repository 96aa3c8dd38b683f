package solve

import (
	"context"

	"example.com/kinema/features/encode"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
	"example.com/kinema/model"
	"example.com/kinema/transforms/kernels"
)

func init() {
	Register(Vocabulary{})
	Register(Reliability{})
}

// once completes a [Problem] that Start solves outright.
type once[S any] struct{}

func (once[S]) Search(context.Context, string, *S, Shard) ([]bool, error) { return nil, nil }
func (once[S]) Step(context.Context, string, *S, []bool) error            { return nil }
func (once[S]) Progress(*S) Progress                                      { return Progress{Done: true, Converged: true} }

// Vocabulary is the [Problem] of fitting an encoding to sampled descriptors.
type Vocabulary struct {
	once[model.Encoding]
	Descriptors model.Descriptors
	Options     encode.Options
	// Samples are keys from extract.Sample.
	Samples []string
}

// Version implements [Problem].
func (Vocabulary) Version() int { return encode.Version }

// Start implements [Problem].
func (p Vocabulary) Start(ctx context.Context, cache string) (*model.Encoding, error) {
	layout := p.Descriptors.Features().Layout()
	all := matrix.Dense{Cols: layout.Width}
	for _, key := range p.Samples {
		some, err := store.Load[matrix.Dense](ctx, cache, store.Key(key))
		if err != nil {
			return nil, err
		}
		all.Rows, all.Data = all.Rows+some.Rows, append(all.Data, some.Data...)
	}
	vocabulary, err := encode.Fit(ctx, layout, all, p.Options)
	return &model.Encoding{Descriptors: p.Descriptors, Vocabulary: vocabulary}, err
}

// Reliability is the [Problem] of estimating each value's reliability from its row's neighbours.
type Reliability struct {
	once[pska.Neighbours]
	Distance kernel.Distance
	X        kernels.Rows
}

// Version implements [Problem].
func (Reliability) Version() int { return pska.Version }

// Start implements [Problem].
func (p Reliability) Start(ctx context.Context, cache string) (*pska.Neighbours, error) {
	x, err := p.X.Load(ctx, cache)
	if err != nil {
		return nil, err
	}
	return pska.FitNeighbours(ctx, p.Distance, x, pska.NeighbourOptions{})
}
