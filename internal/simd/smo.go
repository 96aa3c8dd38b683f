package simd

import "math"

// leastCurvature stands in for a pair's curvature where that is not positive. It is LIBSVM's τ.
const leastCurvature = 1e-12

// SMOStep adds step·(kj[t] − ki[t]) to gradient[t]. It returns the index of the first largest result
// among those where rise, which holds zeros and ones, is 1, or −1 if there is none. The length is under 2²⁴.
func SMOStep(gradient, rise, ki, kj []float32, step float32) int {
	need(len(gradient), rise, ki, kj)
	return smoStep[active](gradient, rise, ki, kj, step)
}

var smoStep = forms(smoStepGo)

func smoStepGo(gradient, rise, ki, kj []float32, step float32) int {
	at, best := -1, float32(-math.MaxFloat32/2)
	for t := range gradient {
		gradient[t] += step * (kj[t] - ki[t])
		if gradient[t] > best && rise[t] == 1 {
			at, best = t, gradient[t]
		}
	}
	return at
}

// SMOPartner considers each t where fall, which holds zeros and ones, is 1 and the slope gradient[i] − gradient[t]
// is positive. It returns the first with the largest slope² / (diagonal[i] + diagonal[t] − 2·ki[t]), or −1 if
// there is none, and the largest slope. The length is under 2²⁴.
func SMOPartner(gradient, fall, diagonal, ki []float32, i int) (j int, gap float32) {
	need(len(gradient), fall, diagonal, ki)
	return smoPartner[active](gradient, fall, diagonal, ki, gradient[i], diagonal[i])
}

var smoPartner = forms(smoPartnerGo)

func smoPartnerGo(gradient, fall, diagonal, ki []float32, gi, kii float32) (j int, gap float32) {
	j = -1
	var best float32
	for t, g := range gradient {
		if slope := (gi - g) * fall[t]; slope > 0 {
			gap = max(gap, slope)
			if gain := slope * slope / max(kii+diagonal[t]-2*ki[t], leastCurvature); gain > best {
				j, best = t, gain
			}
		}
	}
	return j, gap
}

// AddRows adds weights[r]·rows[r][i] to dst[i] in float64, for each r in
// order, so that splitting the rows among several calls changes nothing.
func AddRows(dst []float64, rows [][]float32, weights []float64) {
	need(len(dst), rows...)
	whole := len(dst) - len(dst)%lanes[active]
	for first := 0; first < len(rows); first += 4 {
		// The assembly always adds four rows, repeating the last, so spare weights are zero.
		var padded [4]float64
		some := rows[first:min(first+4, len(rows))]
		copy(padded[:], weights[first:first+len(some)])
		addFourRows[active](dst[:whole], some, padded)
		addRowsFrom(whole, dst, some, padded)
	}
}

var addFourRows = forms(func(dst []float64, rows [][]float32, weights [4]float64) { addRowsFrom(0, dst, rows, weights) })

func addRowsFrom(first int, dst []float64, rows [][]float32, weights [4]float64) {
	for r, row := range rows {
		for i := first; i < len(dst); i++ {
			dst[i] += weights[r] * float64(row[i])
		}
	}
}

// Floor sets the negative values of x to zero.
func Floor(x []float32) { floor[active](x) }

var floor = forms(func(x []float32) {
	for i, v := range x {
		if v < 0 {
			x[i] = 0
		}
	}
})
