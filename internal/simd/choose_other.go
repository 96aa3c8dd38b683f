//go:build !amd64 || purego

package simd

func best() int { return portable }
