//go:build !amd64 || purego

package simd

// supported lists the sets of loops that this CPU can run, the best first.
func supported() []loops { return []loops{portable} }
