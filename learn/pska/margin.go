package pska

import (
	"context"
	"math"
	"sync"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

const (
	// defaultRounds keeps a fit on several hundred wide histograms to a few seconds.
	defaultRounds = 4
	// defaultActive keeps a sample's z step within a core's cache.
	defaultActive = 256
)

// Lambdas are the values of [Options.Lambda] that are worth trying by cross-validation, gentlest first.
var Lambdas = []float64{4, 1}

var marginMethod = Method{Lambdas: Lambdas, Sparsities: []float64{0}, Shares: true}

func init() { register("margin", Start, marginMethod) }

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
	if err != nil {
		return nil, err
	}
	return s, finish(ctx, p, s)
}

// Pieces implements [Learner]. Each sample proposes for itself.
func (s *State) Pieces(p *Problem) int { return len(p.X) }

// Status implements [Learner].
func (s *State) Status() Status {
	return Status{Done: s.Done(), Converged: s.Converged, Objectives: s.Objectives, Sparsity: s.Sparsity}
}

// Reliabilities returns the z of every training row: the least over the machines, if each has its own.
func (s *State) Reliabilities(p *Problem) matrix.Dense {
	z := matrix.Dense{Rows: len(p.X), Cols: p.width(), Data: ones(len(p.X) * p.width())}
	for _, a := range s.Kernels {
		for i := range p.X {
			a.Drops.row(i).lower(z.Row(i))
		}
	}
	return z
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
