//go:build !purego

package simd

import "golang.org/x/sys/cpu"

const (
	avx2 = portable + 1 + iota
	avx512
	sets
)

var (
	names = [sets]string{"go", "avx2", "avx512"}
	lanes = [sets]int{1, 8, 16}
)

// best returns the widest instruction set that this CPU has.
func best() int {
	x := cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW:
		return avx512
	}
	return avx2
}
