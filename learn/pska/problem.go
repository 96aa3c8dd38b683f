package pska

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// MaxRows is the most rows that a [Learner] accepts. Each core holds two N × N matrices, which then take 512 MiB.
const MaxRows = 8192

// Problem is a training set, which nothing in this package changes. It keeps what it has
// worked out, such as a transposed copy of X, so keep it from one round to the next.
type Problem struct {
	X [][]float32
	// Sums are the plain distances among X. They are read many times, so they should be stored.
	Sums kernel.Source
	// Classes holds each row's class, from 0 to Count − 1.
	Classes []int
	Count   int

	transposed sync.Once
	columns    matrix.Dense
	bands      bandKernels
}

func (p *Problem) width() int { return len(p.X[0]) }

// column returns column l of X.
func (p *Problem) column(l int32) []float32 {
	p.transposed.Do(func() {
		const strip = 16 // columns in a cache line
		p.columns = matrix.New(p.width(), len(p.X))
		for from := 0; from < p.width(); from += strip {
			for i, row := range p.X {
				for k, v := range row[from:min(from+strip, len(row))] {
					p.columns.Data[(from+k)*len(p.X)+i] = v
				}
			}
		}
	})
	return p.columns.Row(int(l))
}

// sign returns row i's label y for a machine.
func (p *Problem) sign(machine, i int) float64 {
	if p.Count == 2 {
		machine = 1
	}
	if p.Classes[i] == machine {
		return 1
	}
	return -1
}

func (p *Problem) check() error {
	if err := checkRows(p.X); err != nil {
		return err
	}
	switch {
	case len(p.X) > MaxRows:
		return fmt.Errorf("an adaptation that learns from labels takes at most %d training rows, not %d", MaxRows, len(p.X))
	case p.Sums == nil || p.Sums.Len() != len(p.X) || len(p.Classes) != len(p.X):
		return errors.New("the distances and classes must match the training rows")
	case p.Count < 2:
		return errors.New("training needs at least two classes")
	}
	for i, class := range p.Classes {
		if class < 0 || class >= p.Count {
			return fmt.Errorf("row %d has class %d, but there are %d classes", i+1, class, p.Count)
		}
	}
	return nil
}

func checkRows(x [][]float32) error {
	if len(x) == 0 || len(x[0]) == 0 {
		return errors.New("there is nothing to train on")
	}
	for i, row := range x {
		if len(row) != len(x[0]) {
			return fmt.Errorf("row %d has %d values, but the first has %d", i+1, len(row), len(x[0]))
		}
		if !matrix.Finite(row) {
			return fmt.Errorf("row %d holds NaN or infinity", i+1)
		}
	}
	return nil
}

// Options are the settings of Eq. 6 and of its baselines. None may be negative, and the zero value works.
type Options struct {
	// Distance is d in Eq. 3, and must be that of [Problem.Sums]. Empty means ℓ1.
	Distance kernel.Distance
	// Gamma is γ in Eq. 3. Zero means one over the typical distance.
	Gamma float64
	// Cost is C. Zero means 1.
	Cost float64
	// Weights multiply Cost, by class. Nil means equal.
	Weights []float64
	// Lambda is λ, as a multiple of the value at which half of the active
	// entries that gain by moving would start to move. For localised kernels it is the price of
	// a gate that differs between samples. Zero means 1.
	Lambda float64
	// Shared learns one z for all classes, where the paper learns one for each.
	Shared bool
	// MaxRounds bounds the rounds. Zero means 4, or 20 for localised kernels. Selection takes as many as it needs.
	MaxRounds int
	// Active is the most entries of one sample that may have z < 1. Zero means 256.
	Active int
	// Sparsity, which is under 1, gives Active as a share of the columns. For selection
	// it is the share of the columns that are removed, and zero means a tenth.
	Sparsity float64
	// Bands has the column at which each localised kernel's band ends. Nil means 8 even bands.
	Bands []int
}

// complete checks the problem and the options, and fills in their defaults.
func (o *Options) complete(p *Problem) error {
	o.Distance = cmp.Or(o.Distance, kernel.L1)
	if err := cmp.Or(p.check(), checkDistance(o.Distance)); err != nil {
		return err
	}
	if !(o.Sparsity >= 0 && o.Sparsity < 1) {
		return fmt.Errorf("the sparsity is %g, but must be a share under 1", o.Sparsity)
	}
	o.Active = cmp.Or(o.Active, int(math.Ceil(o.Sparsity*float64(p.width()))))
	if o.Gamma == 0 {
		o.Gamma = 1 / kernel.Typical(p.Sums)
	}
	o.Cost, o.Lambda = cmp.Or(o.Cost, 1), cmp.Or(o.Lambda, 1)
	o.MaxRounds, o.Active = cmp.Or(o.MaxRounds, defaultRounds), cmp.Or(o.Active, defaultActive)
	if !positive(o.Gamma) || !positive(o.Cost) || !positive(o.Lambda) || o.MaxRounds < 0 || o.Active < 0 {
		return errors.New("gamma, the cost, lambda, the rounds and the active entries must be positive")
	}
	if o.Weights != nil && len(o.Weights) != p.Count {
		return fmt.Errorf("there are %d class weights for %d classes", len(o.Weights), p.Count)
	}
	return nil
}
