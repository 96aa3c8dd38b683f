package metrics

// Brier returns the squared distance from some probabilities to certainty of the true class: 0 at best, and 2 at worst.
func Brier(probabilities []float32, truth int) float64 {
	sum := 1 - 2*float64(probabilities[truth])
	for _, p := range probabilities {
		sum += float64(p) * float64(p)
	}
	return sum
}
