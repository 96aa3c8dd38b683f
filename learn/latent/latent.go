// Package latent defines what a solver needs to know of an example's hidden
// variables, and holds the inference algorithms that structures are built from.
package latent

// Labelling is a value h of an example's hidden variables. Only its [Structure] interprets it.
type Labelling []int32

// Structure is the hidden part of one example x: a feature vector φ(x, h, y) for each
// class y and labelling h, which the latent weights v score as v·φ. It is all that
// changes from one kind of latent variable to another (Wang and Mori, CVPR 2009, Sec. 4.4).
//
// The methods are deterministic, and safe to call from several goroutines.
type Structure interface {
	// Argmax returns the labelling with the highest score for class y, and that score (Eq. 13).
	Argmax(v []float32, y int) (Labelling, float32)
	// Score returns v·φ(x, h, y).
	Score(v []float32, y int, h Labelling) float32
	// Add adds a·φ(x, h, y) to v.
	Add(v []float32, y int, h Labelling, a float32)
}
