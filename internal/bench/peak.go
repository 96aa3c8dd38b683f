//go:build unix

package main

import "example.com/kinema/internal/simd"

// peak returns the float32 operations a second that one core reaches on multiply-adds in registers, which
// count as two for each lane. It is the best of several short runs, since whatever disturbs one can only slow it.
func peak() (best float64) {
	const runs, spins, steps = 9, 20, 1_000_000 // a run takes about 30 ms
	for range runs {
		var operations float64
		took := timed(func() {
			for range spins {
				operations += simd.Spin(steps)
			}
		})
		best = max(best, operations/took.cpu)
	}
	return best
}
