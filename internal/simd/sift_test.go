package simd

import "testing"

func TestCappedRootAgrees(t *testing.T) {
	agree(t, map[string]func(a *arena, n int){
		"CappedRoot": func(a *arena, n int) { CappedRoot(a.floats(n), a.floats(n), 0.6) },
	})
}
