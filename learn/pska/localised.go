package pska

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

func init() {
	register("localised", startLocalised, Method{Lambdas: []float64{0.1, 0.01, 0.001}, Banded: true})
}

const (
	// MaxBands is the most bands of a [Gate].
	MaxBands = 64
	// defaultBands is about as many as an encoded vector has histograms.
	defaultBands = 8
	// maxBandValues bounds the bands' N × N kernels, which then take 2 GiB.
	maxBandValues = defaultBands * MaxRows * MaxRows
	// localisedRounds is more than the gate usually takes to converge.
	localisedRounds = 20
)

// localised is localised multiple-kernel learning (Gönen and Alpaydın, Pattern Recognition 2013). It solves
//
//	min_gate  Σ_machines max_α (Σᵢ αᵢ − ½ Σᵢⱼ yᵢyⱼαᵢαⱼ k(xᵢ, xⱼ)) + ½ λ·J·σ²·‖Weights‖²
//
// for the kernel of a [Gate], by proximal gradient descent. J is the objective with all bands equal, and σ² the rows'
// mean squared distance from their centre, so that λ has no unit. As λ grows, the gate comes to be the same for
// all samples, which is ordinary multiple-kernel learning.
type localised struct {
	Options Options
	Gate    Gate
	// Variance is σ², and Length that of the gradient step to try first.
	Variance, Length float64
	Machines         *svm.Machines
	Objectives       []float64
	Converged        bool

	once sync.Once
	eta  matrix.Dense
}

// bandKernels are a problem's kernels under the last gate that it was used with.
type bandKernels struct {
	sync.Mutex
	key    string
	gammas []float64
	values []matrix.Dense
}

// bandValues returns each band's γ and kernel. A band's γ stands to its typical distance as o.Gamma does to that of whole rows.
func (p *Problem) bandValues(ctx context.Context, o Options) ([]float64, []matrix.Dense, error) {
	b, key := &p.bands, fmt.Sprint(o.Distance, o.Gamma, o.Bands)
	b.Lock()
	defer b.Unlock()
	if b.key == key {
		return b.gammas, b.values, nil
	}
	b.key, b.gammas, b.values = "", nil, nil
	g, sharpness := Gate{Ends: o.Bands}, o.Gamma*kernel.Typical(p.Sums)
	for m := range g.Ends {
		values, err := kernel.Whole(ctx, o.Distance, g.band(m, p.X), nil)
		if err != nil {
			return nil, nil, err
		}
		gamma := sharpness / kernel.Typical(kernel.Stored(values))
		kernel.Exp(values.Data, values.Data, gamma)
		b.gammas, b.values = append(b.gammas, gamma), append(b.values, values)
	}
	b.key = key
	return b.gammas, b.values, nil
}

func startLocalised(ctx context.Context, p *Problem, o Options) (*localised, error) {
	if o.MaxRounds == 0 {
		o.MaxRounds = localisedRounds
	}
	if err := o.complete(p); err != nil {
		return nil, err
	}
	if o.Bands == nil {
		o.Bands = EvenBands(p.width(), defaultBands)
	}
	if err := checkBands(o.Bands, p.width()); err != nil {
		return nil, err
	}
	bands := len(o.Bands)
	if most := maxBandValues / (len(p.X) * len(p.X)); bands > most {
		return nil, fmt.Errorf("%d training rows can have at most %d bands, not %d", len(p.X), most, bands)
	}
	gammas, _, err := p.bandValues(ctx, o)
	if err != nil {
		return nil, err
	}
	s := &localised{Options: o, Gate: Gate{
		Ends: o.Bands, Gammas: gammas, Weights: matrix.New(bands, p.width()), Bias: make([]float32, bands), Centre: make([]float32, p.width()),
	}}
	for _, row := range p.X {
		simd.Axpy(s.Gate.Centre, 1/float32(len(p.X)), row)
	}
	for _, row := range p.X {
		for l, v := range row {
			off := float64(v) - float64(s.Gate.Centre[l])
			s.Variance += off * off / float64(len(p.X))
		}
	}
	machines, objective, err := s.solve(ctx, p, &s.Gate)
	s.Machines, s.Objectives, s.Converged = machines, []float64{objective}, bands == 1 || s.Variance == 0 || objective == 0
	if !s.Converged {
		s.Length = firstLength * float64(bands) / objective
	}
	return s, err
}

// solve trains the machines under a gate, and returns their objective without the penalty.
func (s *localised) solve(ctx context.Context, p *Problem, g *Gate) (*svm.Machines, float64, error) {
	_, bands, err := p.bandValues(ctx, s.Options)
	if err != nil {
		return nil, 0, err
	}
	eta, values := g.open(p.X), matrix.New(len(p.X), len(p.X))
	for m, band := range bands {
		addGated(values, band, eta.Row(m), eta.Row(m))
	}
	return solveAll(ctx, p, s.Options, values, s.Machines)
}

func (s *localised) Pieces(p *Problem) int { return len(p.X) }

func (s *localised) Status() Status {
	return Status{Done: s.Converged || len(s.Objectives) > s.Options.MaxRounds, Converged: s.Converged, Objectives: s.Objectives}
}

// Propose returns the objective's slope in each input of sample i's softmax. With hₘ = ηₘ(xᵢ) Σⱼ yᵢyⱼαᵢαⱼ·ηₘ(xⱼ)·kₘ(xᵢ, xⱼ), it is
//
//	(ηₘ(xᵢ)²·Σₙ hₙ − hₘ) / 2
func (s *localised) Propose(p *Problem, i int) Proposal {
	s.once.Do(func() { s.eta = s.Gate.open(p.X) })
	_, bands, _ := p.bandValues(context.Background(), s.Options) // it fails only if it is cancelled
	pairs, terms, slopes := make([]float32, len(p.X)), make([]float32, len(p.X)), make([]float32, len(bands))
	pairWeights(pairs, s.Machines, i)
	pairs[i] = 0 // k(x, x) is always 1
	var total float32
	for m, band := range bands {
		simd.Mul(terms, pairs, s.eta.Row(m))
		slopes[m] = s.eta.Row(m)[i] * simd.Dot(terms, band.Row(i))
		total += slopes[m]
	}
	for m, h := range slopes {
		eta := s.eta.Row(m)[i]
		slopes[m] = (eta*eta*total - h) / 2
	}
	return Proposal{Slopes: slopes}
}

// descent turns the samples' slopes into the gradient in the gate's weights and bias.
func (s *localised) descent(p *Problem, slopes []float32) (weights matrix.Dense, bias []float32) {
	bands, centred := len(s.Gate.Ends), make([]float32, p.width())
	weights, bias = matrix.New(bands, p.width()), make([]float32, bands)
	for i, row := range p.X {
		s.Gate.centre(centred, row)
		for m, slope := range slopes[i*bands:][:bands] {
			simd.Axpy(weights.Row(m), slope, centred)
			bias[m] += slope
		}
	}
	return weights, bias
}

const (
	// firstLength moves a softmax's input by about 1, if a band's slope is a quarter of its share of the objective.
	firstLength = 4
	// maxGateShortenings bounds the search for a step that lowers the objective.
	maxGateShortenings = 5
)

// Step takes the longest step down the gradient that lowers the objective, with α solved again.
func (s *localised) Step(ctx context.Context, p *Problem, proposals []Proposal) error {
	if s.Status().Done {
		return nil
	}
	slopes, err := gradient(proposals, len(p.X)*len(s.Gate.Ends))
	if err != nil {
		return err
	}
	weights, bias := s.descent(p, slopes)
	price, old := s.Options.Lambda*s.Objectives[0], s.Objectives[len(s.Objectives)-1]
	for tries := range maxGateShortenings {
		g, length := s.Gate, s.Length/math.Pow(shortening, float64(tries))
		g.Weights.Data, g.Bias = slices.Clone(g.Weights.Data), slices.Clone(g.Bias)
		simd.Axpy(g.Bias, float32(-length), bias)
		var squares float64
		for k, w := range g.Weights.Data {
			moved := (float64(w) - length/s.Variance*float64(weights.Data[k])) / (1 + length*price)
			g.Weights.Data[k], squares = float32(moved), squares+moved*moved
		}
		if !matrix.Finite(g.Weights.Data) || !matrix.Finite(g.Bias) {
			continue
		}
		machines, objective, err := s.solve(ctx, p, &g)
		if err != nil {
			return err
		}
		if objective += price * s.Variance * squares / 2; objective < old {
			s.Gate, s.Machines, s.Objectives, s.once = g, machines, append(s.Objectives, objective), sync.Once{}
			// The first steps may gain little only because they are short.
			s.Converged, s.Length = tries > 0 && old-objective < leastGain*old, 2*length
			return nil
		}
	}
	s.Converged = true
	return nil
}

func (s *localised) Classifier(p *Problem) *Classifier {
	c := Plain(s.Options.Distance, s.Options.Gamma, p.X, s.Machines)
	c.Gate = new(s.Gate)
	return c
}
