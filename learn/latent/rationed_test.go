package latent

import (
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
)

// The limit on pivots rests on how gonum reads its matrix, which a new version could change.
func TestRationingStopsTheSimplex(t *testing.T) {
	a := mat.NewDense(2, 4, []float64{1, 2, 1, 0, 3, 1, 0, 1})
	solve := func(reads int) (left int, err error) {
		limited := &rationed{a, reads}
		_, _, err = lp.Simplex([]float64{-1, -1, 0, 0}, limited, []float64{4, 6}, 1e-9, []int{2, 3})
		return limited.reads, err
	}
	const plenty, lastPivot = 1000, 2
	left, err := solve(plenty)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := solve(plenty - left - lastPivot); err == nil {
		t.Error("the simplex went on without reading its last column")
	}
}
