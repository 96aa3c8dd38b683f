package kernel

import (
	"math"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// A weighted squared difference takes three multiplications, and a plain one takes one. With p = z·x²/2, q = z
// and r = z·x for each value, two are enough, as in Winograd's inner product (1968):
//
//	z·z′·(x − x′)² = r² + r′² − 2·[(p − p′)·(q − q′) + r·r′]
//
// The sum of r² is needed only once for each row. The subtraction loses digits where
// two rows are close for their size, so such pairs are summed again in the direct way.
const (
	// shortestExpanded is the fewest values for which that pays. Many pairs of shorter rows are close.
	shortestExpanded = 128
	// closeShare is the share of two rows' Σ z·x² below which their sum has lost over five of its 24 bits.
	closeShare = 1. / 32
)

func expand(planes, x, z []float32) {
	p, q, r := planes[:len(x)], planes[simd.PlaneSize:], planes[2*simd.PlaneSize:][:len(x)]
	simd.Mul(r, x, z)
	simd.Mul(p, r, x)
	simd.Affine(p, 0.5, p, 0)
	copy(q, z)
}

// magnitude is a row's Σ r², and its Σ z·x², to which the rounding error is in proportion.
type magnitude struct{ squares, size float64 }

func (m *magnitude) add(planes, x []float32) {
	r := planes[2*simd.PlaneSize:][:len(x)]
	m.squares, m.size = m.squares+float64(simd.Dot(r, r)), m.size+float64(simd.Dot(r, x))
}

// sumExpanded is [tile.sum] for weighted squared differences.
func (t tile) sumExpanded(dst matrix.Dense) {
	as, bs := make([]magnitude, len(t.a.x)), make([]magnitude, len(t.b.x))
	t.a.magnitudes, t.b.magnitudes = as, bs
	t.sum(dst, method{simd.Expanded(), simd.PlaneSize, expand})
	const doubtful = -1 // which no sum is
	var closeA, closeB []int
	listed := make([]bool, len(bs))
	for i, a := range as {
		row, doubted := t.row(dst, i), false
		if t.diagonal() && i < len(row) {
			row[i], row = 0, row[:i]
		}
		for j, sum := range row {
			sum = float32(a.squares + bs[j].squares - 2*float64(sum))
			if least := float32(closeShare * (a.size + bs[j].size)); !(sum >= least && sum <= math.MaxFloat32) {
				sum, doubted = doubtful, true
				if !listed[j] {
					closeB, listed[j] = append(closeB, j), true
				}
			}
			row[j] = sum
		}
		if doubted {
			closeA = append(closeA, i)
		}
	}
	if len(closeA) > 0 {
		direct := matrix.New(len(closeA), len(closeB))
		tile{a: t.a.pick(closeA), b: t.b.pick(closeB)}.sum(direct, weighted(simd.L2))
		for k, i := range closeA {
			row := t.row(dst, i)
			for l, j := range closeB {
				if row[j] == doubtful {
					row[j] = direct.Row(k)[l]
				}
			}
		}
	}
}
