package simd

import "math"

// A Term compares two numbers. Distances between rows are sums of terms.
type Term int

// The terms. Each is symmetric bit for bit.
const (
	L1      Term = iota // |a − b|
	Chi2                // (a − b)² / (a + b), and 0 where both are 0; neither may be negative
	L2                  // (a − b)²
	Product             // a·b
)

const smallestNormal = 0x1p-126

// Each sets dst[i] to the term of a[i] and b[i].
func (t Term) Each(dst, a, b []float32) {
	need(len(dst), a, b)
	eachLoops[t][active](dst, a, b)
}

var (
	l1Terms, chi2Terms, l2Terms = forms(L1.eachGo), forms(Chi2.eachGo), forms(L2.eachGo)

	eachLoops = [...]*[sets]func(dst, a, b []float32){L1: &l1Terms, Chi2: &chi2Terms, L2: &l2Terms, Product: &mul}
)

func (t Term) eachGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = t.of(a[i], b[i])
	}
}

func (t Term) of(a, b float32) float32 {
	switch t {
	case L1:
		return gap(a, b)
	case Chi2:
		return chi2(a, b)
	case L2:
		return squaredGap(a, b)
	}
	return a * b
}

func gap(a, b float32) float32 {
	const sign = 1 << 31
	return math.Float32frombits(math.Float32bits(a-b) &^ sign)
}

func squaredGap(a, b float32) float32 { return (a - b) * (a - b) }

func chi2(a, b float32) float32 { return (a - b) / max(a+b, smallestNormal) * (a - b) }

// Exp sets dst[i] to exp(scale·x[i]), within a relative 3e-7 once that product is rounded.
// It is exactly 1 at 0, and 0 below about 1e-38, so that no result is denormal.
func Exp(dst, x []float32, scale float32) {
	need(len(dst), x)
	exponential[active](dst, x, scale)
}

var exponential = forms(exponentialGo)

func exponentialGo(dst, x []float32, scale float32) {
	const lowest = -125.5 * math.Ln2
	for i, v := range x[:len(dst)] {
		if t := scale * v; t < lowest {
			dst[i] = 0
		} else {
			dst[i] = float32(math.Exp(float64(t)))
		}
	}
}
