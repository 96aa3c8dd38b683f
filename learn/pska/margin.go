package pska

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

// MaxRows is the most rows that [Start] accepts. Each core holds two N × N matrices, which then take 512 MiB.
const MaxRows = 8192

const (
	// defaultRounds keeps a fit on several hundred wide histograms to a few seconds.
	defaultRounds = 4
	// defaultActive keeps a sample's z step within a core's cache.
	defaultActive = 256
)

// Lambdas are the values of [Options.Lambda] that are worth trying by cross-validation, gentlest first.
var Lambdas = []float64{4, 1}

// Problem is a training set, which nothing in this package changes. It keeps a
// transposed copy of X once it has been used, so keep it from one round to the next.
type Problem struct {
	X [][]float32
	// Sums are the plain distances among X. They are read many times, so they should be stored.
	Sums kernel.Source
	// Classes holds each row's class, from 0 to Count − 1.
	Classes []int
	Count   int

	transposed sync.Once
	columns    matrix.Dense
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
		return fmt.Errorf("margin adaptation takes at most %d training rows, not %d", MaxRows, len(p.X))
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

// Options are the settings of Eq. 6. None may be negative, and the zero value works.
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
	// entries that gain by moving would start to move. Zero means 1.
	Lambda float64
	// Shared learns one z for all classes, where the paper learns one for each.
	Shared bool
	// MaxRounds bounds the rounds. Zero means 4.
	MaxRounds int
	// Active is the most entries of one sample that may have z < 1. Zero means 256.
	Active int
}

// complete checks the options and fills in their defaults.
func (o *Options) complete(p *Problem) error {
	o.Distance = cmp.Or(o.Distance, kernel.L1)
	if err := checkDistance(o.Distance); err != nil {
		return err
	}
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

// State is the progress of solving
//
//	min_z max_α  λ Σᵢ ‖1 − zᵢ‖₁ + Σᵢ αᵢ − ½ Σᵢⱼ yᵢyⱼαᵢαⱼ k(xᵢ, xⱼ)    (Eq. 6)
//
// for each one-vs-all machine, with 0 ≤ z ≤ 1, Σᵢ αᵢyᵢ = 0 and 0 ≤ αᵢ ≤ C. A pointer to it survives encoding/gob.
type State struct {
	// Options has its defaults filled in.
	Options Options
	// Converged is true once no step lowers the objective by enough to matter.
	Converged bool
	Rounds    int
	// Objectives is Eq. 6, summed over the machines, at the start and after each round. It never rises.
	Objectives []float64
	// Sparsity is the share of all entries that have z < 1.
	Sparsity float64
	// Beta is the largest β of Sec. 2.3 that any kernel needed to be positive semi-definite.
	Beta float64
	// Price is the absolute value of λ.
	Price float64
	// Kernels is the solver's working state, exported only for gob.
	Kernels []adapted

	mu      sync.Mutex
	indexes []index
}

// adapted is one z and the machines that use it.
type adapted struct {
	Drops sparse
	Beta  float64
	// Machines are numbered from First.
	First    int
	Machines []svm.Solution
	// Objective is Eq. 6.
	Objective float64
	// Fraction is the part of the proposed step that is tried first.
	Fraction float32
	Stopped  bool
}

// coefficient returns αᵢyᵢ for the kernel's machine k, times the e^−β that every comparison of two samples carries.
func (a *adapted) coefficient(p *Problem, k, i int) float64 {
	return a.Machines[k].Alpha[i] * p.sign(a.First+k, i) * math.Exp(-a.Beta)
}

// Start sets z = 1 and solves for α, which is the plain SVM.
func Start(ctx context.Context, p *Problem, o Options) (*State, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	if err := o.complete(p); err != nil {
		return nil, err
	}
	s := &State{Options: o}
	machines, each := machineCount(p.Count), 1
	if o.Shared {
		each = machines
	}
	for first := 0; first < machines; first += each {
		s.Kernels = append(s.Kernels, adapted{
			Drops: sparse{Ends: make([]int32, len(p.X))}, First: first, Machines: make([]svm.Solution, each), Fraction: firstFraction,
		})
	}
	solver := svm.NewSolver(kernel.Values(p.Sums, o.Distance, o.Gamma), 4*len(p.X)*len(p.X))
	for k := range s.Kernels {
		if err := s.solve(ctx, p, solver, &s.Kernels[k]); err != nil {
			return nil, err
		}
	}
	unit, err := s.typicalPull(ctx, p)
	if err != nil {
		return nil, err
	}
	s.Price = o.Lambda * unit
	s.record(p)
	return s, nil
}

// Done reports whether training has converged or used all its rounds.
func (s *State) Done() bool { return s.Converged || s.Rounds >= s.Options.MaxRounds }

// Train solves Eq. 6 in one process.
func Train(ctx context.Context, p *Problem, o Options) (*State, error) {
	s, err := Start(ctx, p, o)
	proposals := make([]Proposal, len(p.X))
	for err == nil && !s.Done() {
		err = parallel.For(ctx, len(p.X), func(i int) error {
			proposals[i] = s.Propose(p, i)
			return nil
		})
		if err == nil {
			err = s.Step(ctx, p, proposals)
		}
	}
	return s, err
}

// Classifier returns the classifier of Sec. 2.4, whose queries have z = 1.
func (s *State) Classifier(p *Problem) *Classifier {
	m := &svm.Machines{Coefficients: matrix.New(machineCount(p.Count), len(p.X)), Classes: p.Count, Converged: true}
	for _, a := range s.Kernels {
		for k, solution := range a.Machines {
			for i := range p.X {
				m.Coefficients.Row(a.First + k)[i] = float32(a.coefficient(p, k, i))
			}
			m.Bias = append(m.Bias, float32(solution.Bias))
			m.Converged, m.Gap = m.Converged && solution.Converged, max(m.Gap, solution.Gap)
			m.Iterations += solution.Iterations
		}
	}
	rows := needed(m)
	c := restrict(s.Options.Distance, s.Options.Gamma, p.X, m, rows)
	c.Shared = s.Options.Shared
	for machine, a := range s.Kernels {
		for row, i := range rows {
			if !a.supports(i) {
				continue
			}
			drops := a.Drops.row(i)
			for k, l := range drops.At {
				c.Unreliable.Append([]float32{float32(machine), float32(row), float32(l), 1 - drops.By[k]})
			}
		}
	}
	return c
}

// supports reports whether row i is a support vector of any of the kernel's machines.
func (a *adapted) supports(i int) bool {
	for k := range a.Machines {
		if a.Machines[k].Alpha[i] > 0 {
			return true
		}
	}
	return false
}
