//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// supported lists the sets of loops that this CPU can run, the best first.
func supported() []loops {
	x := cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return []loops{portable}
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW:
		return []loops{avx512, avx2, portable}
	}
	return []loops{avx2, portable}
}
