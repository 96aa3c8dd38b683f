package simd

import "testing"

// flags returns zeros and ones: sometimes all of one kind.
func (a *arena) flags(n int) []float32 {
	flags, share := make([]float32, n), a.IntN(4)
	for i := range flags {
		if a.IntN(3) < share {
			flags[i] = 1
		}
	}
	return flags
}

// coarse returns a few distinct values, so that arithmetic is exact and ties are common.
func (a *arena) coarse(n int) []float32 {
	s := a.floats(n)
	for i, v := range s {
		s[i] = float32(int(8 * v))
	}
	return s
}

func TestSMOAgrees(t *testing.T) {
	agree(t, map[string]func(a *arena, n int){
		"SMOStep": func(a *arena, n int) {
			a.floats(1)[0] = float32(SMOStep(a.coarse(n), a.flags(n), a.coarse(n), a.coarse(n), 0.5))
		},
		"SMOPartner": func(a *arena, n int) {
			j, gap := SMOPartner(a.coarse(n+1), a.flags(n+1), a.coarse(n+1), a.coarse(n+1), a.IntN(n+1))
			copy(a.floats(2), []float32{float32(j), gap})
		},
		"Floor": func(a *arena, n int) { Floor(a.floats(n)) },
		"AddRows": func(a *arena, n int) {
			dst, weights := make([]float64, n+1), make([]float64, a.IntN(10))
			for r := range weights {
				weights[r] = a.Float64()
			}
			AddRows(dst[:n], a.rows(len(weights), n), weights)
			result := a.floats(n + 1)
			for i, v := range dst {
				result[i] = float32(v)
			}
		},
	})
}
