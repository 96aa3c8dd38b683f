package simd

import "math"

// panel is how many columns of a product are computed together. One word holds a bit for each.
const panel = PanelWidth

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
		for j := 0; j < panel; j += 4 {
			sums, bias := dst[i*dstStride+j:][:4], weights[j:][:4]
			s0, s1, s2, s3 := Product.plainGo(src[i*srcStride:], weights[panel+j:], inputs)
			sums[0], sums[1], sums[2], sums[3] = bias[0]+s0, bias[1]+s1, bias[2]+s2, bias[3]+s3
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

// A Ranking holds, for each row of a panel, the two highest scores so far and the number of the highest.
type Ranking struct{ First, Second, Leader [PanelWidth]float32 }

// Add takes, for each bias, the next PanelWidth scores plus that bias. Their numbers count from a given one,
// and stay below 2²⁴. Of equal scores the earlier leads, and NaN never does.
func (r *Ranking) Add(scores, bias []float32, from int) {
	need(span(len(bias), PanelWidth, PanelWidth), scores)
	rank[active](r.First[:], r.Second[:], r.Leader[:], scores, bias, float32(from))
}

var rank = forms(rankGo)

func rankGo(first, second, leader, scores, bias []float32, from float32) {
	for i, added := range bias {
		for j, score := range scores[i*PanelWidth:][:PanelWidth] {
			if score += added; score > first[j] {
				first[j], second[j], leader[j] = score, first[j], from+float32(i)
			} else if score > second[j] {
				second[j] = score
			}
		}
	}
}

// Scatter adds weights[i]·x to row rows[i] of dst, whose rows are as long as x.
func Scatter(dst []float32, rows []int, weights, x []float32) {
	need(len(rows), weights)
	for _, row := range rows {
		_ = dst[row*len(x) : (row+1)*len(x) : len(dst)]
	}
	if len(rows) > 0 {
		scatter[active](dst, rows, weights, x)
	}
}

var scatter = forms(scatterGo)

func scatterGo(dst []float32, rows []int, weights, x []float32) {
	for i, row := range rows {
		axpyGo(dst[row*len(x):][:len(x)], weights[i], x)
	}
}

// Collect sets dst to the sum of weights[i] times row rows[i] of src, whose rows are as long as dst.
func Collect(dst, src []float32, rows []int32, weights []float32) {
	if len(rows) == 0 || len(dst) == 0 {
		clear(dst)
		return
	}
	need(len(rows), weights)
	var last uint32
	for _, row := range rows {
		last = max(last, uint32(row))
	}
	need(span(int(last)+1, len(dst), len(dst)), src)
	collect[active](dst, src, rows, weights)
}

var collect = forms(collectGo)

func collectGo(dst, src []float32, rows []int32, weights []float32) {
	clear(dst)
	for i, row := range rows {
		axpyGo(dst, weights[i], src[int(row)*len(dst):])
	}
}
