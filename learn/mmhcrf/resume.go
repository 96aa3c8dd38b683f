package mmhcrf

import (
	"errors"
	"slices"

	"example.com/kinema/learn/matrix"
)

// Resume returns the state before the first round on a changed set of examples, given the state in
// which the solver stopped on an earlier set with the same classes and features.
//
// An example whose ID was in the earlier set keeps its dual variables, so the solver starts near its answer.
// Every true class is labelled again by the earlier weights, which counts as a turn of the outer loop.
func (s *State) Resume(examples []Example) (*State, error) {
	if err := s.check(examples); err != nil {
		return nil, err
	}
	if len(s.ids) == 0 {
		return nil, errors.New("the earlier solver never started")
	}
	known := make(map[uint64]workingSet, len(s.ids))
	for i, id := range s.ids {
		known[id] = s.sets[i]
	}
	delete(known, 0)
	cost := s.Options.Cost
	next := &State{Report: Report{Status: Running, Gap: 1}, Options: s.Options, resumed: true, Weights: Weights{
		Root: matrix.New(s.Weights.Root.Rows, s.Weights.Root.Cols), Latent: make([]float32, len(s.Weights.Latent)),
	}}
	for i := range examples {
		x := &examples[i]
		set := slices.Clone(known[x.ID])
		if len(set) == 0 || set[0].class != x.Class {
			set = workingSet{{class: x.Class, alpha: cost}}
		}
		set[0].labelling = s.Weights.Infer(x, x.Class).Labelling
		set.addShare(x, &next.Weights, cost)
		next.ids, next.sets = append(next.ids, x.ID), append(next.sets, set)
	}
	next.bounds = boundsOf(examples, s.Weights.Root.Rows)
	next.keepBounds()
	return next, nil
}

// addShare adds the example's share to w.
func (set workingSet) addShare(x *Example, w *Weights, cost float64) {
	for k, c := range set {
		share := -c.alpha
		if k == 0 {
			share += cost
		}
		if share == 0 {
			continue
		}
		x.rootAdd(w.Root.Row(c.class), float32(share))
		if x.Hidden != nil {
			x.Hidden.Add(w.Latent, c.class, c.labelling, float32(share))
		}
	}
}
