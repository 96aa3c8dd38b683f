package simd

import "math"

// panel is how many columns of a product are computed together. One word holds a bit for each.
const panel = 64

// A Map is an affine map from rows of one length to rows of another, laid out for speed.
// It is safe for concurrent use.
type Map struct {
	inputs int
	// panels holds, for each panel of outputs, their biases and then their weights input by input.
	panels []float32
}

// NewMap returns the map whose output j is bias[j] plus the dot product of the input with
// row j of weights. There is at least one row, and the rows have one length, which is not 0.
func NewMap(weights [][]float32, bias []float32) Map {
	inputs := len(weights[0])
	need(inputs, weights...)
	outputs := (len(weights) + panel - 1) / panel * panel
	m := Map{inputs: inputs, panels: make([]float32, outputs*(1+inputs))}
	for j := range outputs {
		column := m.panels[j/panel*panel*(1+inputs)+j%panel:]
		if j >= len(weights) {
			column[0] = float32(math.Inf(-1))
			continue
		}
		column[0] = bias[j]
		for l, w := range weights[j][:inputs] {
			column[(1+l)*panel] = w
		}
	}
	return m
}

// Width returns the length of an output row. It is padded with −∞ to suit [Leaders].
func (m Map) Width() int { return len(m.panels) / (1 + m.inputs) }

// Apply maps rows of src, which start stride apart, to consecutive rows of dst.
// A row's result does not depend on the other rows.
func (m Map) Apply(dst, src []float32, rows, stride int) {
	if rows == 0 {
		return
	}
	width, size := m.Width(), panel*(1+m.inputs)
	need(span(rows, m.inputs, stride), src)
	need(rows*width, dst)
	for p := range width / panel {
		product[active](dst[p*panel:], src, m.panels[p*size:], rows, m.inputs, width, stride)
	}
}

var product = forms(productGo)

func productGo(dst, src, weights []float32, rows, inputs, dstStride, srcStride int) {
	for i := range rows {
		sums := dst[i*dstStride:][:panel]
		copy(sums, weights)
		for l, x := range src[i*srcStride:][:inputs] {
			axpyGo(sums, x, weights[(1+l)*panel:])
		}
	}
}

// Leaders returns the largest of the first 64·len(marks) values of x, and sets bit i%64 of
// marks[i/64] to whether x[i] is within margin of it. NaN is passed over.
func Leaders(marks []uint64, x []float32, margin float32) float32 {
	need(panel*len(marks), x)
	return leaders[active](marks, x[:panel*len(marks)], margin)
}

var leaders = forms(leadersGo)

func leadersGo(marks []uint64, x []float32, margin float32) float32 {
	best := float32(math.Inf(-1))
	for _, v := range x {
		if v > best {
			best = v
		}
	}
	clear(marks)
	for i, v := range x {
		if v >= best-margin {
			marks[i/panel] |= 1 << (i % panel)
		}
	}
	return best
}
