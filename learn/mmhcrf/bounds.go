package mmhcrf

import (
	"example.com/kinema/learn/latent"
)

// A bound is the constraint that one latent weight is not negative. Its dual variable β ≥ 0 is added to
// that weight, so that w = β − Σ α·Ψ, and Eq. 10's objective is otherwise as it was.
type bound struct {
	Weight int
	Beta   float32
}

// boundsOf returns the constraints that the examples' structures ask for.
func boundsOf(examples []Example, classes int) (bounds []bound) {
	seen := map[int]bool{}
	for _, x := range examples {
		hidden, ok := x.Hidden.(latent.Bounded)
		for y := 0; ok && y < classes; y++ {
			for _, i := range hidden.NonNegative(y) {
				if !seen[i] {
					seen[i], bounds = true, append(bounds, bound{Weight: i})
				}
			}
		}
	}
	return bounds
}

// keepBounds maximises the dual over every β, which leaves no bounded weight negative.
func (s *State) keepBounds() {
	for k, b := range s.bounds {
		unbounded := s.Weights.Latent[b.Weight] - b.Beta
		s.Weights.Latent[b.Weight], s.bounds[k].Beta = max(unbounded, 0), max(-unbounded, 0)
	}
}
