//go:build !(amd64 || arm64) || purego

package simd

const sets = portable + 1

var (
	names = [sets]string{"go"}
	lanes = [sets]int{1}
)

func best() int { return portable }
