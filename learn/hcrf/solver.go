package hcrf

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
)

// Version changes whenever the same problem would lead to other states.
const Version = 2

// Stalled is the status of a solver that stopped short of its tolerance, because rounding hid any further descent.
const Stalled mmhcrf.Status = "stalled"

// State is everything that the solver carries from round to round, and so a checkpoint. It minimises
//
//	½‖w‖² − C Σᵢ log p(yᵢ | xᵢ)
//
// by L-BFGS, with one evaluation a round. With the distribution over the true classes' labellings
// held fixed the problem is convex, and its duality gap is ½‖gradient‖². The report's Gap is that share
// of the objective, and its Outer has an entry for each step that was accepted.
type State struct {
	mmhcrf.Report
	Options mmhcrf.Options
	// Weights are those to evaluate next or, once the solver has stopped, the result.
	Weights mmhcrf.Weights

	descent descent
}

// Start returns the state before the first round. Descent begins at the first weights. Their latent
// half must tell the labels apart: labels that start alike have the same gradient, and stay alike.
func Start(first mmhcrf.Weights, o mmhcrf.Options) (*State, error) {
	s, err := mmhcrf.Start(first, o)
	if err != nil {
		return nil, err
	}
	return &State{Report: s.Report, Options: s.Options, Weights: s.Weights}, nil
}

// Train runs the solver to its end in the calling goroutine. See [Start] for first.
func Train(ctx context.Context, examples []mmhcrf.Example, first mmhcrf.Weights, o mmhcrf.Options) (*State, error) {
	s, err := Start(first, o)
	for err == nil && s.Status == mmhcrf.Running {
		var loss Loss
		if loss, err = Evaluate(ctx, &s.Weights, examples); err == nil {
			err = s.Step(loss)
		}
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Step runs one round, given the loss of all examples under the current weights.
func (s *State) Step(loss Loss) error {
	if s.Status != mmhcrf.Running {
		return nil
	}
	w, gradient := flatten(s.Weights), flatten(loss.Gradient)
	if loss.Gradient.Root.Rows == 0 || len(gradient) != len(w) {
		return errors.New("there are no training examples that fit the weights")
	}
	simd.Affine(gradient, float32(s.Options.Cost), gradient, 0)
	simd.Axpy(gradient, 1, w)
	objective := dot(w, w)/2 + s.Options.Cost*loss.Value
	if !matrix.Finite(gradient) || !matrix.Finite([]float32{float32(objective)}) {
		return errors.New("an example holds NaN or infinity, or the cost is too great")
	}
	s.Rounds++

	d := &s.descent
	accepted, next := d.judge(objective, gradient)
	if accepted {
		d.remember(w, gradient, objective)
		s.Gap = min(1, dot(gradient, gradient)/2/objective)
		s.Outer = append(s.Outer, mmhcrf.Outer{Round: s.Rounds, Gap: s.Gap, Objective: objective})
	}
	s.Gaps = append(s.Gaps, s.Gap)
	switch {
	case s.Gap <= s.Options.Tolerance:
		s.Status = mmhcrf.Converged
	case s.Rounds >= s.Options.MaxRounds:
		s.Status = mmhcrf.RoundLimit
	case next == 0:
		if next = d.turn(accepted); next == 0 {
			s.Status = Stalled
		}
	}
	copy(w, d.last())
	if s.Status == mmhcrf.Running {
		simd.Axpy(w, float32(next), d.Direction.Data)
	} else {
		*d = descent{}
	}
	copy(s.Weights.Latent, w[copy(s.Weights.Root.Data, w):])
	return nil
}

func flatten(w mmhcrf.Weights) []float32 { return slices.Concat(w.Root.Data, w.Latent) }

// dot adds in float64, because the line search compares objectives that differ in their last float32 digits.
func dot(a, b []float32) (sum float64) {
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return sum
}

type snapshot struct {
	Report  mmhcrf.Report
	Options mmhcrf.Options
	Weights mmhcrf.Weights
	Descent descent
}

// MarshalBinary returns the whole state, from which training goes on exactly as it would have.
func (s *State) MarshalBinary() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(&snapshot{s.Report, s.Options, s.Weights, s.descent})
	return data.Bytes(), err
}

// UnmarshalBinary reads what [State.MarshalBinary] wrote in the same [Version].
func (s *State) UnmarshalBinary(data []byte) error {
	var saved snapshot
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&saved)
	*s = State{saved.Report, saved.Options, saved.Weights, saved.Descent}
	return err
}
