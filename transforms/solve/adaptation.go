package solve

import (
	"context"
	"slices"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/svm"
	"example.com/kinema/transforms/kernels"
)

func init() { Register(Adaptation{}) }

// Adaptation is the [Problem] of PSKA's Eq. 6 where only the reliabilities are wanted, one set for all classes.
// It suits many small sets, since each is solved whole by one worker.
type Adaptation struct {
	once[matrix.Dense]
	Distance     kernel.Distance
	Cost, Lambda float64
	X            kernels.Rows
	// Labels has each row's class. If there is only one, every value is reliable.
	Labels []string
}

// Version implements [Problem].
func (Adaptation) Version() int { return svm.Version<<16 | pska.Version }

// Start implements [Problem].
func (a Adaptation) Start(ctx context.Context, cache string) (*matrix.Dense, error) {
	x, err := a.X.Load(ctx, cache)
	if err != nil {
		return nil, err
	}
	classes := slices.Compact(slices.Sorted(slices.Values(a.Labels)))
	if len(classes) < 2 {
		return &matrix.Dense{Rows: len(x), Cols: len(x[0]), Data: slices.Repeat([]float32{1}, len(x)*len(x[0]))}, nil
	}
	sums, err := kernel.Whole(ctx, a.Distance, x, nil)
	if err != nil {
		return nil, err
	}
	p := &pska.Problem{X: x, Sums: kernel.Stored(sums), Count: len(classes)}
	for _, label := range a.Labels {
		p.Classes = append(p.Classes, slices.Index(classes, label))
	}
	state, err := pska.Train(ctx, p, pska.Options{Distance: a.Distance, Cost: a.Cost, Lambda: a.Lambda, Shared: true})
	if err != nil {
		return nil, err
	}
	return new(state.Reliabilities(p)), nil
}
