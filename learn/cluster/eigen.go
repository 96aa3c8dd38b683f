package cluster

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// eigenTolerance is the residual at which an eigenvector is accepted. A cut reads only its coarse shape.
	eigenTolerance = 3e-4
	// eigenRounds is several times what a chain of 30,000 points needs, whose eigenvalues are as crowded as any.
	eigenRounds = 1000
	// spareVectors are kept at a restart beyond those wanted. They hold the nearest rivals apart.
	spareVectors = 6
	// dependent is the share of a vector's length under which what is left of it, outside the basis, is only rounding.
	dependent = 1e-4
)

// An operator multiplies a symmetric matrix, whose eigenvalues lie from −1 to 1, with each of some vectors.
type operator func(vectors [][]float32) ([][]float32, error)

// A subspace is an orthonormal basis, with the operator's image of each vector.
type subspace struct{ basis, images [][]float32 }

// leadingEigenvectors returns the k eigenvectors, of length n, that have the largest eigenvalues, and whether they converged.
//
// It is the block Lanczos method with thick restarts, in Davidson's form: each round finds the best k vectors
// within a subspace (Rayleigh-Ritz) and widens the subspace by their residuals. A block of k
// finds an eigenvalue that is repeated up to k times, as 1 is in a graph that falls into pieces.
func leadingEigenvectors(apply operator, n, k int, random *rand.Rand) (vectors [][]float32, converged bool, err error) {
	start := matrix.New(min(n, k+1), n)
	for i := range start.Data {
		start.Data[i] = random.Float32() - 0.5
	}
	var s subspace
	directions, keep := start.RowViews(), k+spareVectors
	for range eigenRounds {
		if err := s.widen(apply, directions); err != nil {
			return nil, false, err
		}
		full, count := len(s.basis)+k > 3*keep, k
		if full {
			count = keep
		}
		best, values, err := s.ritz(count)
		if err != nil {
			return nil, false, err
		}
		if full {
			s = best
		}
		vectors = best.basis[:min(k, len(values))]
		directions = nil
		for i, vector := range vectors {
			residual := combine([]float32{1, -values[i]}, [][]float32{best.images[i], vector})
			if length(residual) > eigenTolerance {
				directions = append(directions, residual)
			}
		}
		if len(directions) == 0 {
			return vectors, true, nil
		}
	}
	return vectors, false, nil
}

// widen adds what is new in each of the directions, which it overwrites.
func (s *subspace) widen(apply operator, directions [][]float32) error {
	known := len(s.basis)
	for _, v := range directions {
		before := length(v)
		for range 2 { // one pass leaves too much rounding error
			for _, b := range s.basis {
				simd.Axpy(v, -simd.Dot(v, b), b)
			}
		}
		if after := length(v); after > dependent*before {
			simd.Affine(v, 1/after, v, 0)
			s.basis = append(s.basis, v)
		}
	}
	images, err := apply(s.basis[known:])
	s.images = append(s.images, images...)
	return err
}

// ritz returns the subspace's best estimates of up to count leading eigenvectors, with their eigenvalues.
func (s *subspace) ritz(count int) (best subspace, values []float32, err error) {
	m := len(s.basis)
	products, projected := make([]float32, m*m), mat.NewSymDense(m, nil)
	simd.DotBlock(products, s.basis, s.images, len(s.basis[0]))
	for i := range m {
		for j := i; j < m; j++ {
			projected.SetSym(i, j, float64(products[i*m+j]+products[j*m+i])/2)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(projected, true) {
		return best, nil, errors.New("the eigenvalues could not be found")
	}
	var small mat.Dense
	eigen.VectorsTo(&small)
	rising, weights := eigen.Values(nil), make([]float32, m)
	for column := m - 1; column >= max(m-count, 0); column-- {
		for i := range weights {
			weights[i] = float32(small.At(i, column))
		}
		best.basis, best.images = append(best.basis, combine(weights, s.basis)), append(best.images, combine(weights, s.images))
		values = append(values, float32(rising[column]))
	}
	return best, values, nil
}

// combine returns the weighted sum of some vectors.
func combine(weights []float32, vectors [][]float32) []float32 {
	sum := make([]float32, len(vectors[0]))
	for i, v := range vectors {
		simd.Axpy(sum, weights[i], v)
	}
	return sum
}

func length(v []float32) float32 { return float32(math.Sqrt(float64(simd.Dot(v, v)))) }
