package simd

const (
	// PanelWidth is how many rows a panel holds. It holds them transposed: value l of row j is at l·PanelWidth + j.
	PanelWidth = 64
	// PlaneSize is how far apart the planes of a row start, and so the most values in each, if it has several.
	PlaneSize = 256
)

// A Sum is a way to compare two rows: a term, added up over their values in order. Each is symmetric bit for bit.
type Sum struct {
	planes int
	loop   *[sets]func(dst []float32, stride int, a [][]float32, panel []float32, n, cols, add int)
}

// Plain returns the sum of the term.
func (t Term) Plain() Sum {
	return [...]Sum{L1: {1, &l1Panel}, Chi2: {1, &chi2Panel}, L2: {1, &l2Panel}, Product: {1, &productPanel}}[t]
}

// Weighted returns the sum of the term times the weights of both its values, which are in a second plane.
// There is none for [Product], whose weights are better multiplied into the values first.
func (t Term) Weighted() Sum {
	return [...]Sum{L1: {2, &l1WeightedPanel}, Chi2: {2, &chi2WeightedPanel}, L2: {2, &l2WeightedPanel}}[t]
}

// Least returns the sum of the lesser of two values.
func Least() Sum { return Sum{1, &leastPanel} }

// Expanded returns the sum of (p − p′)·(q − q′) + r·r′, for rows with the planes p, q and r.
func Expanded() Sum { return Sum{3, &expandedPanel} }

// Folded returns the sum of (p − q′)·(p′ − q) + r·r′, for rows with the planes p, q and r.
func Folded() Sum { return Sum{3, &foldedPanel} }

// Planes returns how many planes of values the sum reads in each row.
func (s Sum) Planes() int { return s.planes }

// Panel sets dst[i·stride+j] to the sum over n values of a[i] and the panel's row j, for each j < cols, or
// adds the sum to it. A pair's sum does not depend on the other rows. n is at least 1.
func (s Sum) Panel(dst []float32, stride int, a [][]float32, panel []float32, n, cols int, add bool) {
	if len(a) == 0 {
		return
	}
	if n < 1 || cols > PanelWidth {
		panic("simd: bad panel")
	}
	length, adding := span(s.planes, n, PlaneSize), 0
	need(span(len(a), cols, stride), dst)
	need(length*PanelWidth, panel)
	need(length, a...)
	if add {
		adding = 1
	}
	s.loop[active](dst, stride, a, panel, n, cols, adding)
}

var (
	l1Panel, chi2Panel    = forms(panelGo(L1.plainGo)), forms(panelGo(Chi2.plainGo))
	l2Panel, productPanel = forms(panelGo(L2.plainGo)), forms(panelGo(Product.plainGo))

	l1WeightedPanel, chi2WeightedPanel = forms(panelGo(L1.weightedGo)), forms(panelGo(Chi2.weightedGo))
	l2WeightedPanel, expandedPanel     = forms(panelGo(L2.weightedGo)), forms(panelGo(expandedGo))
	foldedPanel, leastPanel            = forms(panelGo(foldedGo)), forms(panelGo(leastGo))
)

// fourSums compares a row with the first four of a panel. That is enough sums to hide the latency of addition.
type fourSums func(row, panel []float32, n int) (s0, s1, s2, s3 float32)

func panelGo(sum fourSums) func(dst []float32, stride int, a [][]float32, panel []float32, n, cols, add int) {
	return func(dst []float32, stride int, a [][]float32, panel []float32, n, cols, add int) {
		for i, row := range a {
			sums := dst[i*stride:][:cols]
			if add == 0 {
				clear(sums)
			}
			for j := 0; j < cols; j += 4 {
				var four [4]float32
				four[0], four[1], four[2], four[3] = sum(row, panel[j:], n)
				for k := range min(4, cols-j) {
					sums[j+k] += four[k]
				}
			}
		}
	}
}

// fourAt returns value l of the first four rows of a panel.
func fourAt(panel []float32, l int) *[4]float32 {
	return (*[4]float32)(panel[l*PanelWidth : l*PanelWidth+4])
}

func (t Term) plainGo(row, panel []float32, n int) (s0, s1, s2, s3 float32) {
	for l, x := range row[:n] {
		switch y := fourAt(panel, l); t {
		case Product:
			s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
		case L2:
			s0, s1, s2, s3 = s0+squaredGap(x, y[0]), s1+squaredGap(x, y[1]), s2+squaredGap(x, y[2]), s3+squaredGap(x, y[3])
		case L1:
			s0, s1, s2, s3 = s0+gap(x, y[0]), s1+gap(x, y[1]), s2+gap(x, y[2]), s3+gap(x, y[3])
		case Chi2:
			s0, s1, s2, s3 = s0+chi2(x, y[0]), s1+chi2(x, y[1]), s2+chi2(x, y[2]), s3+chi2(x, y[3])
		}
	}
	return s0, s1, s2, s3
}

func (t Term) weightedGo(row, panel []float32, n int) (s0, s1, s2, s3 float32) {
	for l, x := range row[:n] {
		y, z, w := fourAt(panel, l), row[PlaneSize+l], fourAt(panel, PlaneSize+l)
		var d0, d1, d2, d3 float32
		switch t {
		case L1:
			d0, d1, d2, d3 = gap(x, y[0]), gap(x, y[1]), gap(x, y[2]), gap(x, y[3])
		case L2:
			d0, d1, d2, d3 = squaredGap(x, y[0]), squaredGap(x, y[1]), squaredGap(x, y[2]), squaredGap(x, y[3])
		default:
			d0, d1, d2, d3 = chi2(x, y[0]), chi2(x, y[1]), chi2(x, y[2]), chi2(x, y[3])
		}
		s0, s1, s2, s3 = s0+z*w[0]*d0, s1+z*w[1]*d1, s2+z*w[2]*d2, s3+z*w[3]*d3
	}
	return s0, s1, s2, s3
}

func leastGo(row, panel []float32, n int) (s0, s1, s2, s3 float32) {
	for l, x := range row[:n] {
		y := fourAt(panel, l)
		s0, s1, s2, s3 = s0+min(x, y[0]), s1+min(x, y[1]), s2+min(x, y[2]), s3+min(x, y[3])
	}
	return s0, s1, s2, s3
}

func expandedGo(row, panel []float32, n int) (s0, s1, s2, s3 float32) {
	for l, p := range row[:n] {
		q, r := row[PlaneSize+l], row[2*PlaneSize+l]
		ps, qs, rs := fourAt(panel, l), fourAt(panel, PlaneSize+l), fourAt(panel, 2*PlaneSize+l)
		term := func(j int) float32 { return r*rs[j] + (p-ps[j])*(q-qs[j]) }
		s0, s1, s2, s3 = s0+term(0), s1+term(1), s2+term(2), s3+term(3)
	}
	return s0, s1, s2, s3
}

func foldedGo(row, panel []float32, n int) (s0, s1, s2, s3 float32) {
	for l, p := range row[:n] {
		q, r := row[PlaneSize+l], row[2*PlaneSize+l]
		ps, qs, rs := fourAt(panel, l), fourAt(panel, PlaneSize+l), fourAt(panel, 2*PlaneSize+l)
		term := func(j int) float32 { return r*rs[j] + (p-qs[j])*(ps[j]-q) }
		s0, s1, s2, s3 = s0+term(0), s1+term(1), s2+term(2), s3+term(3)
	}
	return s0, s1, s2, s3
}

// Transpose sets dst[l·stride+j] to rows[j][from+l], for each l < n.
func Transpose(dst []float32, stride int, rows [][]float32, from, n int) {
	if len(rows) == 0 || n == 0 {
		return
	}
	need(span(n, len(rows), stride), dst)
	need(span(2, n, from), rows...)
	side := lanes[active]
	if active == portable || len(rows) < side || n < side {
		transposeGo(dst, stride, rows, from, from+n)
		return
	}
	// The vector forms take whole squares, so the last ones overlap those before.
	for j := 0; j < len(rows); j += side {
		first := min(j, len(rows)-side)
		transposeLanes[active](dst[first:], stride, rows[first:first+side], from, from+n)
		if n%side != 0 {
			transposeLanes[active](dst[(n-side)*stride+first:], stride, rows[first:first+side], from+n-side, from+n)
		}
	}
}

var transposeLanes = forms(transposeGo)

func transposeGo(dst []float32, stride int, rows [][]float32, from, to int) {
	for j, row := range rows {
		for l, v := range row[from:to] {
			dst[l*stride+j] = v
		}
	}
}

// Prefetch asks for x to be brought from memory into a cache, and does not wait for it.
func Prefetch(x []float32) { prefetch[active](x) }

var prefetch = forms(func([]float32) {})
