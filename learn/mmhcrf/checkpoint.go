package mmhcrf

import (
	"bytes"
	"encoding/gob"
)

// snapshot is a [State] with its working sets laid end to end, which gob codes far faster than nested slices.
type snapshot struct {
	Report  Report
	Options Options
	Weights Weights
	Best    Weights
	IDs     []uint64
	Resumed bool
	Bounds  []bound

	Sizes                 []int32 // of each working set
	Classes, Idle, Length []int32 // of each constraint
	Alphas                []float64
	Labels                []int32
}

// MarshalBinary returns the whole state, from which training goes on exactly as it would have.
func (s *State) MarshalBinary() ([]byte, error) {
	flat := snapshot{Report: s.Report, Options: s.Options, Weights: s.Weights, Best: s.best, IDs: s.ids, Resumed: s.resumed, Bounds: s.bounds}
	for _, set := range s.sets {
		flat.Sizes = append(flat.Sizes, int32(len(set)))
		for _, c := range set {
			flat.Classes = append(flat.Classes, int32(c.class))
			flat.Idle = append(flat.Idle, int32(c.idle))
			flat.Length = append(flat.Length, int32(len(c.labelling)))
			flat.Alphas = append(flat.Alphas, c.alpha)
			flat.Labels = append(flat.Labels, c.labelling...)
		}
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(&flat)
	return data.Bytes(), err
}

// UnmarshalBinary reads what [State.MarshalBinary] wrote. If another [Version] wrote it, it serves only for [State.Resume].
func (s *State) UnmarshalBinary(data []byte) error {
	var flat snapshot
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&flat); err != nil {
		return err
	}
	all := make(workingSet, len(flat.Alphas))
	for k, n := range flat.Length {
		all[k] = constraint{class: int(flat.Classes[k]), labelling: flat.Labels[:n:n], alpha: flat.Alphas[k], idle: int(flat.Idle[k])}
		flat.Labels = flat.Labels[n:]
	}
	*s = State{Report: flat.Report, Options: flat.Options, Weights: flat.Weights, best: flat.Best, bounds: flat.Bounds, ids: flat.IDs, resumed: flat.Resumed, sets: make([]workingSet, len(flat.Sizes))}
	for i, n := range flat.Sizes {
		s.sets[i], all = all[:n:n], all[n:]
	}
	return nil
}
