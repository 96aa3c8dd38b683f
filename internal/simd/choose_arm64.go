//go:build !purego

package simd

const (
	neon = portable + 1 + iota
	sets
)

var (
	names = [sets]string{"go", "neon"}
	lanes = [sets]int{1, 4}
)

// best returns NEON, which every arm64 CPU that Go supports has.
func best() int { return neon }
