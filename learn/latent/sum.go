package latent

import (
	"math"
	"slices"
	"sync"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Summable is a [Structure] whose labellings can be summed over, which training by likelihood
// needs (Sec. 4.5). Labelling h of class y has a probability in proportion to exp(v·φ(x, h, y)).
type Summable interface {
	Structure
	// LogSum returns log Σₕ exp(v·φ(x, h, y)).
	LogSum(v []float32, y int) float32
	// AddMean adds a times the expected φ(x, h, y), which is the gradient of LogSum, to dst.
	AddMean(dst, v []float32, y int, a float32)
}

// pairRange is how far below the best a pair's score can count in [Tree.SumProduct]. Messages are
// probabilities, not logarithms, and this keeps them well inside the range of a float32.
const pairRange = 30

// sumProduct is the memory of one run of [Tree.SumProduct].
type sumProduct struct {
	factors  []float32 // exp(pair), scaled so that the largest is 1
	messages []float32 // from each node to its parent

	reversed, beliefs, fromParent []float32
}

var sumProducts = sync.Pool{New: func() any { return new(sumProduct) }}

func resize(values []float32, n int) []float32 { return slices.Grow(values[:0], n)[:n] }

// SumProduct returns log Σₕ exp(score of h), with the scores of [Tree.Viterbi], and overwrites unary. A pair that
// scores more than 30 below the best pair counts as 30 below it.
//
// If counts is not nil, it is shaped like pair and receives the expected number of
// edges with each pair of labels. unary then receives each node's probability of each label.
func (t Tree) SumProduct(unary, pair matrix.Dense, counts []float32) float32 {
	s := sumProducts.Get().(*sumProduct)
	defer sumProducts.Put(s)
	labels := unary.Cols
	s.factors, s.messages = resize(s.factors, labels*labels), resize(s.messages, len(t)*labels)

	best := pair.Data[matrix.Argmax(pair.Data)]
	for i, score := range pair.Data {
		if s.factors[i] = score - best; s.factors[i] < -pairRange {
			s.factors[i] = -pairRange
		}
	}
	simd.Exp(s.factors, s.factors, 1)
	logSum := float64(len(t)-1) * float64(best)
	for j := range t {
		scores := unary.Row(j)
		best := scores[matrix.Argmax(scores)]
		simd.Affine(scores, 1, scores, -best)
		logSum += float64(best)
	}
	simd.Exp(unary.Data, unary.Data, 1)

	scale := 1.0 // what the beliefs have been divided by, beyond logSum
	for j := len(t) - 1; j > 0; j-- {
		message, parent := s.messages[j*labels:][:labels], unary.Row(int(t[j]))
		simd.Filter(message, s.factors, labels, unary.Row(j))
		simd.Mul(parent, parent, message)
		if scale *= normalise(parent); scale < 1e-200 || scale > 1e200 {
			logSum, scale = logSum+math.Log(scale), 1
		}
	}
	logSum += math.Log(scale * normalise(unary.Row(0)))
	if counts != nil {
		s.descend(t, unary, counts)
	}
	return float32(logSum)
}

// normalise divides values by their sum, which it returns.
func normalise(values []float32) float64 {
	var sum float32
	for _, v := range values {
		sum += v
	}
	simd.Affine(values, 1/sum, values, 0)
	return float64(sum)
}

// descend turns beliefs that cover each node's subtree into marginals. On the edge above node j,
// the labels (a, b) have the probability belief[j][a] · factor[a][b] · marginal[parent][b] / message[j][b].
func (s *sumProduct) descend(t Tree, beliefs matrix.Dense, counts []float32) {
	labels, edges := beliefs.Cols, len(t)-1
	if edges == 0 {
		clear(counts)
		return
	}
	s.reversed, s.beliefs, s.fromParent = resize(s.reversed, labels*labels), resize(s.beliefs, labels*edges), resize(s.fromParent, labels)
	matrix.Transpose(s.reversed, matrix.Dense{Rows: labels, Cols: labels, Data: s.factors})
	matrix.Transpose(s.beliefs, beliefs.Slice(1, len(t)))
	for j := 1; j < len(t); j++ {
		ratio := s.messages[j*labels:][:labels]
		for b, p := range beliefs.Row(int(t[j])) {
			ratio[b] = p / ratio[b]
		}
		simd.Filter(s.fromParent, s.reversed, labels, ratio)
		simd.Mul(beliefs.Row(j), beliefs.Row(j), s.fromParent)
	}
	for a := range labels {
		simd.Filter(counts[a*labels:][:labels], s.messages[labels:], labels, s.beliefs[a*edges:][:edges])
	}
	simd.Mul(counts, counts, s.factors)
}
