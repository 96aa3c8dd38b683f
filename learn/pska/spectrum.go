package pska

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/lapack/gonum"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// lanczosSteps is enough to find a negative eigenvalue that stands clear of the rest, which is the kind that matters.
	lanczosSteps = 48
	// eigenvalueMargin allows for Lanczos's estimate always being a little too high.
	eigenvalueMargin = 1.1
	// roundingPerRow is how far below zero float32 rounding alone can push an eigenvalue, for each row of the kernel.
	roundingPerRow = 1e-7
)

// betaFor returns the β that makes a kernel with a unit diagonal positive semi-definite.
// Damping turns an eigenvalue v into 1 − e^−β(1 − v), which is zero at β = ln(1 − v).
func betaFor(values matrix.Dense) float64 {
	least := leastEigenvalue(values)
	if least >= -roundingPerRow*float64(values.Rows) {
		return 0
	}
	return math.Log1p(-eigenvalueMargin * least)
}

// leastEigenvalue estimates the least eigenvalue of a symmetric matrix by the Lanczos method, with full reorthogonalisation.
func leastEigenvalue(m matrix.Dense) float64 {
	random := rand.New(rand.NewPCG(1, 1))
	next := make([]float32, m.Rows)
	for i := range next {
		next[i] = float32(random.NormFloat64())
	}
	var basis [][]float32
	var diagonal, lengths []float64
	for range min(lanczosSteps, m.Rows) {
		length := math.Sqrt(float64(simd.Dot(next, next)))
		if length <= roundingPerRow*float64(m.Rows) {
			break
		}
		vector := make([]float32, m.Rows)
		simd.Affine(vector, float32(1/length), next, 0)
		for i := range next {
			next[i] = simd.Dot(m.Row(i), vector)
		}
		basis, lengths, diagonal = append(basis, vector), append(lengths, length), append(diagonal, float64(simd.Dot(next, vector)))
		for range 2 { // one pass leaves too much rounding error
			for _, earlier := range basis {
				simd.Axpy(next, -simd.Dot(next, earlier), earlier)
			}
		}
	}
	gonum.Implementation{}.Dsterf(len(diagonal), diagonal, lengths[1:])
	return diagonal[0]
}
