// Package kernel computes the generalised RBF kernel of Antic and Ommer, "Per-Sample Kernel
// Adaptation for Visual Recognition and Grouping" (ICCV 2015), Eq. 3:
//
//	k(x_i, x_j) = exp(−γ Σ_l z_il·z_jl·d(x_il, x_jl))
//
// where z_il, from 0 to 1, is how far value l of row i can be relied on. The sums are computed
// apart from the exponential, so that one matrix of sums serves every γ.
//
// [Block], [Triangle] and [Whole] compute sums. A [Source] serves them to a solver, from memory or on demand.
//
// Long rows are compared by a shortcut, except under [Chi2]. A distance is then right to four or five
// digits, and a dot product to about six of the product of the rows' lengths.
//
// Rows are views, which no function changes, so a subset costs nothing. They must be equally long and
// finite, and under [Chi2] not negative. A nil z means that every value is reliable.
package kernel

import (
	"fmt"
	"math"

	"example.com/kinema/internal/simd"
)

// Distance names the function d that compares two values.
type Distance string

// The distances.
const (
	L1     Distance = "l1"     // |a − b|
	Chi2   Distance = "chi2"   // (a − b)² / (a + b), and 0 where both are 0
	L2     Distance = "l2"     // (a − b)², which gives the Gaussian kernel
	Linear Distance = "linear" // a·b, whose sum is itself the kernel
)

// Distances lists every distance. Any other makes this package's functions panic.
var Distances = []Distance{L1, Chi2, L2, Linear}

func (d Distance) term() simd.Term {
	switch d {
	case L1:
		return simd.L1
	case Chi2:
		return simd.Chi2
	case L2:
		return simd.L2
	case Linear:
		return simd.Product
	}
	panic(fmt.Sprintf("kernel: unknown distance %q", string(d)))
}

// Terms sets dst[l] to d(a[l], b[l]).
func Terms(dst []float32, d Distance, a, b []float32) { d.term().Each(dst, a, b) }

// Exp sets dst[i] to exp(−γ·sums[i]). The two may be the same slice.
func Exp(dst, sums []float32, gamma float64) {
	// An infinite γ would make NaN of a row's zero distance from itself.
	simd.Exp(dst, sums, -float32(min(gamma, math.MaxFloat32)))
}
