//go:build unix

package main

import "example.com/kinema/internal/simd"

// peak returns the float32 operations a second that one core reaches on a dot product within its nearest cache.
func peak() float64 {
	const length, repeats = 2048, 1 << 20
	x := make([]float32, length)
	return 2 * length * repeats / timed(func() {
		for range repeats {
			simd.Dot(x, x)
		}
	}).cpu
}
