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

// An operator multiplies a symmetric matrix, whose eigenvalues lie from −1 to 1, with each row of vectors.
// Rows are padded with zeros, so that each starts on a boundary that suits the processor.
type operator func(products, vectors matrix.Dense) error

// A subspace is an orthonormal basis in the first rows of a matrix, with the operator's image of each vector.
type subspace struct {
	size          int
	basis, images matrix.Dense
}

func newSubspace(room, n int) *subspace {
	return &subspace{basis: matrix.New(room, n), images: matrix.New(room, n)}
}

// leadingEigenvectors returns the k eigenvectors, of length n and then padding, that have the largest eigenvalues, and whether they converged.
//
// It is the block Lanczos method with thick restarts, in Davidson's form: each round finds the best k vectors
// within a subspace (Rayleigh-Ritz) and widens the subspace by their residuals. A block of k
// finds an eigenvalue that is repeated up to k times, as 1 is in a graph that falls into pieces.
func leadingEigenvectors(apply operator, n, k int, random *rand.Rand) (vectors [][]float32, converged bool, err error) {
	keep, padded := k+spareVectors, simd.Whole(n)
	s, best, residuals := newSubspace(3*keep, padded), newSubspace(3*keep, padded), matrix.New(min(n, k+1), padded)
	directions := residuals.RowViews()
	for _, direction := range directions {
		for i := range n {
			direction[i] = random.Float32() - 0.5
		}
	}
	for range eigenRounds {
		if err := s.widen(apply, directions); err != nil {
			return nil, false, err
		}
		full, count := s.size+k > s.basis.Rows, k
		if full {
			count = keep
		}
		values, err := s.ritz(best, count)
		if err != nil {
			return nil, false, err
		}
		vectors, directions = best.basis.RowViews()[:min(k, best.size)], nil
		for i, vector := range vectors {
			residual := residuals.Row(i)
			copy(residual, best.images.Row(i))
			if simd.Axpy(residual, -values[i], vector); length(residual) > eigenTolerance {
				directions = append(directions, residual)
			}
		}
		if len(directions) == 0 {
			return vectors, true, nil
		}
		if full {
			s, best = best, s
		}
	}
	return vectors, false, nil
}

// widen adds what is new in each of the directions, which it overwrites.
func (s *subspace) widen(apply operator, directions [][]float32) error {
	known, basis, shares := s.size, s.basis.RowViews(), make([]float32, s.basis.Rows)
	for _, v := range directions {
		before, next := length(v), basis[s.size]
		for pass := 0; pass < 2 && s.size > 0; pass++ { // one pass leaves too much rounding error
			for i, b := range basis[:s.size] {
				shares[i] = simd.Dot(v, b)
			}
			combine(next, shares[:s.size], s.basis)
			simd.Axpy(v, -1, next)
		}
		if after := length(v); after > dependent*before {
			simd.Affine(next, 1/after, v, 0)
			s.size++
		}
	}
	return apply(s.images.Slice(known, s.size), s.basis.Slice(known, s.size))
}

// ritz sets best to the subspace's best estimates of up to count leading eigenvectors, and returns their eigenvalues.
func (s *subspace) ritz(best *subspace, count int) (values []float32, err error) {
	m := s.size
	products, projected := make([]float32, m*m), mat.NewSymDense(m, nil)
	simd.DotBlock(products, s.basis.RowViews()[:m], s.images.RowViews()[:m], s.basis.Cols)
	for i := range m {
		for j := i; j < m; j++ {
			projected.SetSym(i, j, float64(products[i*m+j]+products[j*m+i])/2)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(projected, true) {
		return nil, errors.New("the eigenvalues could not be found")
	}
	var small mat.Dense
	eigen.VectorsTo(&small)
	rising, weights := eigen.Values(nil), make([]float32, m)
	best.size = min(m, count)
	for nth := range best.size {
		for i := range weights {
			weights[i] = float32(small.At(i, m-1-nth))
		}
		combine(best.basis.Row(nth), weights, s.basis)
		combine(best.images.Row(nth), weights, s.images)
		values = append(values, float32(rising[m-1-nth]))
	}
	return values, nil
}

// combine sets dst to the weighted sum of the first vectors.
func combine(dst, weights []float32, vectors matrix.Dense) {
	simd.Filter(dst, vectors.Data, vectors.Cols, weights)
}

func length(v []float32) float32 { return float32(math.Sqrt(float64(simd.Dot(v, v)))) }
