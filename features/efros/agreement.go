package efros

// Agreement returns the dot product of two frames' net flow. Movement carries on from frame to frame, and a sensor's noise does not.
func (m Motion) Agreement(other Motion) (sum float64) {
	x, y := m.Image.Data, other.Image.Data
	for i := 0; i < min(len(x), len(y)); i += 2 { // the channels are pairs of opposite directions
		sum += float64(x[i]-x[i+1]) * float64(y[i]-y[i+1])
	}
	return sum
}
