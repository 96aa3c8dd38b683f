package model

import (
	"math"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/hcrf"
	"example.com/kinema/learn/mmhcrf"
)

// firstLength is the length of the latent weights where [HCRF]'s descent begins. The k-means weights
// are far longer, and the first rounds would go on shrinking them.
const firstLength = 15

// score returns how well a frame, with its parts, suits class y.
func (f *Frames) score(x *mmhcrf.Example, y int) float32 {
	if f.Marginal {
		return hcrf.Score(&f.Weights, x, y)
	}
	return f.Weights.Infer(x, y).Score
}

// firstByLikelihood returns where the parts' descent begins: at the trained root filter, and in the direction of the k-means weights.
func (f *Frames) firstByLikelihood(kMeans []float32) mmhcrf.Weights {
	if length := math.Sqrt(float64(simd.Dot(kMeans, kMeans))); length > firstLength {
		simd.Affine(kMeans, float32(firstLength/length), kMeans, 0)
	}
	return mmhcrf.Weights{Root: f.Weights.Root, Latent: kMeans}
}
