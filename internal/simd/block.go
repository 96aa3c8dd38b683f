package simd

// DotBlock sets dst[i·len(b)+j] to the dot product of the first n elements of a[i] and b[j].
// A pair's value does not depend on the other rows.
func DotBlock(dst []float32, a, b [][]float32, n int) {
	if checkBlock(dst, a, b, n) {
		dotBlock[active](dst, a, b, n)
	}
}

// checkBlock panics unless dst has room and every row has n elements. It reports whether there is any pair.
func checkBlock(dst []float32, a, b [][]float32, n int) bool {
	need(len(a)*len(b), dst)
	need(n, a...)
	need(n, b...)
	return len(a) > 0 && len(b) > 0
}

var dotBlock = forms(dotBlockGo)

func dotBlockGo(dst []float32, a, b [][]float32, n int) {
	for i, x := range a {
		for j, y := range b {
			dst[i*len(b)+j] = dotGo(x[:n], y)
		}
	}
}
