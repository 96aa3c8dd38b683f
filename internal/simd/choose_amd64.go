//go:build !purego

package simd

import "golang.org/x/sys/cpu"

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
