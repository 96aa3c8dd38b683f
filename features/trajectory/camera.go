package trajectory

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

const (
	// inlierDistance, in pixels, and fewestInliers are Wang and Schmid's.
	inlierDistance = 1.0
	fewestInliers  = 25
	// mostTrials finds, with probability 0.99, a background that holds 40% of the matches.
	mostTrials = 180
	missRate   = 0.01
	// refits is how often the homography is fitted again to its own inliers.
	refits = 2
)

// match is a point of one frame and its place in the next.
type match struct{ from, to point }

// homography is a 3×3 matrix by rows, without its last element, which is 1.
type homography [unknowns]float32

const unknowns = 8

var identity = homography{0: 1, 4: 1}

// shift returns how far the homography moves p.
func (h *homography) shift(p point) point {
	w := 1 / (h[6]*p.x + h[7]*p.y + 1)
	return point{(h[0]*p.x+h[1]*p.y+h[2])*w - p.x, (h[3]*p.x+h[4]*p.y+h[5])*w - p.y}
}

// miss returns the square of the distance by which the homography misses a match.
func (h *homography) miss(m match) float32 {
	return m.from.plus(h.shift(m.from)).minus(m.to).squared()
}

// plausible reports whether a camera could move so between two frames of the given
// size. It keeps the homography's pole out of the frame, so that shifts are finite.
func (h *homography) plausible(size point) bool {
	for _, corner := range []point{{}, {x: size.x}, {y: size.y}, size} {
		if depth := h[6]*corner.x + h[7]*corner.y + 1; !(depth > 0.5 && h.shift(corner).squared() < size.squared()) {
			return false
		}
	}
	return true
}

// camera estimates the background's motion by RANSAC.
type camera struct {
	inliers []match
	// normal and right are the equations of one fit.
	normal [unknowns * unknowns]float64
	right  [unknowns]float64
}

// motion returns the homography that most matches agree with, or the identity if too few do.
func (c *camera) motion(matches []match, size point) homography {
	if len(matches) < fewestInliers {
		return identity
	}
	random := rand.New(rand.NewPCG(1, 1)) // anew, so that a frame's result does not depend on where reading began
	best := identity
	lowest, agreed := score(&best, matches)
	for trial := range mostTrials {
		if enough(trial, agreed, len(matches)) {
			break
		}
		var sample [4]match
		for i := range sample {
			sample[i] = matches[random.IntN(len(matches))]
		}
		if h, ok := c.fit(sample[:], size); ok {
			if cost, count := score(&h, matches); cost < lowest {
				best, lowest, agreed = h, cost, count
			}
		}
	}
	if agreed < fewestInliers {
		return identity
	}
	for range refits {
		c.inliers = c.inliers[:0]
		for _, m := range matches {
			if best.miss(m) < inlierDistance*inlierDistance {
				c.inliers = append(c.inliers, m)
			}
		}
		if h, ok := c.fit(c.inliers, size); ok {
			best = h
		}
	}
	return best
}

// score returns the sum of squared misses, each capped at an outlier's, and the number of inliers.
func score(h *homography, matches []match) (cost float32, inliers int) {
	for _, m := range matches {
		if miss := h.miss(m); miss < inlierDistance*inlierDistance {
			cost += miss
			inliers++
		}
	}
	return cost + float32(len(matches)-inliers)*inlierDistance*inlierDistance, inliers
}

// enough reports whether so many samples of four matches have most likely included one of inliers alone.
func enough(trials, inliers, matches int) bool {
	clean := math.Pow(float64(inliers)/float64(matches), 4)
	return math.Pow(1-clean, float64(trials)) < missRate
}

// fit returns the least-squares solution of the two linear equations that each match gives.
func (c *camera) fit(matches []match, size point) (h homography, ok bool) {
	const n = unknowns
	unit := float64(size.length()) // coordinates near 1 keep the normal equations well conditioned
	normal, right := &c.normal, &c.right
	clear(normal[:])
	clear(right[:])
	for _, m := range matches {
		x, y := float64(m.from.x)/unit, float64(m.from.y)/unit
		for axis, to := range [2]float64{float64(m.to.x) / unit, float64(m.to.y) / unit} {
			used := [...]int{3 * axis, 3*axis + 1, 3*axis + 2, 6, 7}
			factors := [...]float64{x, y, 1, -x * to, -y * to}
			for i, row := range used {
				right[row] += factors[i] * to
				for j := i; j < len(used); j++ {
					normal[row*n+used[j]] += factors[i] * factors[j]
				}
			}
		}
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: normal[:]})
	const leastPivot = 1e-8 // of the largest: below it, as for matches on one line, the solution is only rounding
	least, largest := math.Inf(1), 0.0
	for i := range n {
		least, largest = min(least, normal[i*n+i]), max(largest, normal[i*n+i])
	}
	if !ok || least < leastPivot*largest {
		return h, false
	}
	lapack64.Potrs(factor, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: right[:]})
	for i, toPixels := range [n]float64{1, 1, unit, 1, 1, unit, 1 / unit, 1 / unit} {
		h[i] = float32(right[i] * toPixels)
	}
	return h, h.plausible(size)
}
