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

const (
	// WeightOffset is where a row's weights start for [Term.Weighted], and so the most values that it can hold.
	WeightOffset = 512
	// PanelWidth is how many rows a panel holds for [Term.Panel].
	PanelWidth = 64

	smallestNormal = 0x1p-126
)

// Each sets dst[i] to the term of a[i] and b[i].
func (t Term) Each(dst, a, b []float32) {
	need(len(dst), a, b)
	termLoops[t].each[active](dst, a, b)
}

// Block is [DotBlock] for any term.
func (t Term) Block(dst []float32, a, b [][]float32, n int) {
	if checkBlock(dst, a, b, n) {
		termLoops[t].block[active](dst, a, b, n)
	}
}

// Weighted is [Term.Block] with each term multiplied by the weights of both
// its values. The weight of row[l] is row[WeightOffset+l].
// It is not vectorised for [Product], whose weights are better multiplied into the values first.
func (t Term) Weighted(dst []float32, a, b [][]float32, n int) {
	if n < 0 || n > WeightOffset {
		panic("simd: values overlap their weights")
	}
	if checkBlock(dst, a, b, WeightOffset+n) {
		termLoops[t].weighted[active](dst, a, b, n)
	}
}

// Panel sets dst[i·stride+j] to the sum over l < n of the term of a[i][l] and panel[l·PanelWidth+j],
// for each j < PanelWidth. On short rows it is much faster than [Term.Block]. n is at least 1.
func (t Term) Panel(dst []float32, stride int, a [][]float32, panel []float32, n int) {
	if len(a) == 0 {
		return
	}
	need(span(len(a), PanelWidth, stride), dst)
	need(span(n, PanelWidth, PanelWidth), panel)
	need(n, a...)
	termLoops[t].panel[active](dst, stride, a, panel, n)
}

var termLoops = [...]struct {
	each            *[sets]func(dst, a, b []float32)
	block, weighted *[sets]func(dst []float32, a, b [][]float32, n int)
	panel           *[sets]func(dst []float32, stride int, a [][]float32, panel []float32, n int)
}{
	L1:      {&l1Terms, &l1Block, &l1Weighted, &l1Panel},
	Chi2:    {&chi2Terms, &chi2Block, &chi2Weighted, &chi2Panel},
	L2:      {&l2Terms, &l2Block, &l2Weighted, &l2Panel},
	Product: {&mul, &dotBlock, &productWeighted, &productPanel},
}

var (
	l1Terms, chi2Terms, l2Terms = forms(L1.eachGo), forms(Chi2.eachGo), forms(L2.eachGo)
	l1Block, chi2Block, l2Block = forms(L1.blockGo), forms(Chi2.blockGo), forms(L2.blockGo)

	l1Weighted, chi2Weighted    = forms(L1.weightedGo), forms(Chi2.weightedGo)
	l2Weighted, productWeighted = forms(L2.weightedGo), forms(Product.weightedGo)
	l1Panel, chi2Panel          = forms(L1.panelGo), forms(Chi2.panelGo)
	l2Panel, productPanel       = forms(L2.panelGo), forms(Product.panelGo)
)

func (t Term) of(a, b float32) float32 {
	d := a - b
	switch t {
	case L1:
		return max(d, -d)
	case Chi2:
		return d / max(a+b, smallestNormal) * d
	case L2:
		return d * d
	}
	return a * b
}

func (t Term) eachGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = t.of(a[i], b[i])
	}
}

func (t Term) blockGo(dst []float32, a, b [][]float32, n int) {
	for i, x := range a {
		for j, y := range b {
			var sum float32
			for l, v := range x[:n] {
				sum += t.of(v, y[l])
			}
			dst[i*len(b)+j] = sum
		}
	}
}

func (t Term) weightedGo(dst []float32, a, b [][]float32, n int) {
	for i, x := range a {
		for j, y := range b {
			var sum float32
			for l, v := range x[:n] {
				sum += x[WeightOffset+l] * y[WeightOffset+l] * t.of(v, y[l])
			}
			dst[i*len(b)+j] = sum
		}
	}
}

func (t Term) panelGo(dst []float32, stride int, a [][]float32, panel []float32, n int) {
	for i, x := range a {
		sums := dst[i*stride:][:PanelWidth]
		clear(sums)
		for l, v := range x[:n] {
			for j, y := range panel[l*PanelWidth:][:PanelWidth] {
				sums[j] += t.of(v, y)
			}
		}
	}
}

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
