// Package hcrf trains hidden conditional random fields by conditional likelihood: the
// baseline of Wang and Mori (CVPR 2009, Sec. 4.5). The examples, weights and options are those of
// package mmhcrf, but a class's score sums over the labellings where that package's takes the best:
//
//	f(x, y) = log Σₕ exp(w·Φ(x, h, y)),    p(y | x) = exp f(x, y) / Σ over y′ of exp f(x, y′).
//
// An example's structure must therefore be a [latent.Summable]. Without one, this is multinomial logistic regression.
//
// [Train] does everything in one process. To spread the work, call [Evaluate] on
// blocks of examples, add the results in a fixed order, and give the sum to [State.Step].
package hcrf

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
)

// Score returns f(x, y). It panics if x has a structure that is not a [latent.Summable].
func Score(w *mmhcrf.Weights, x *mmhcrf.Example, y int) float32 {
	return w.Infer(&mmhcrf.Example{Root: x.Root}, y).Score + hiddenScore(w, x, y)
}

func hiddenScore(w *mmhcrf.Weights, x *mmhcrf.Example, y int) float32 {
	if x.Hidden == nil {
		return 0
	}
	return x.Hidden.(latent.Summable).LogSum(w.Latent, y)
}

// Loss is −Σ log p(yᵢ | xᵢ) over some examples, with its gradient. The zero value is that of no examples.
type Loss struct {
	Value    float64
	Gradient mmhcrf.Weights
}

// Add adds the loss of other examples, and may take over its memory.
func (l *Loss) Add(other Loss) {
	if l.Gradient.Root.Rows == 0 {
		*l = other
	} else if other.Gradient.Root.Rows > 0 {
		l.Value += other.Value
		simd.Axpy(l.Gradient.Root.Data, 1, other.Gradient.Root.Data)
		simd.Axpy(l.Gradient.Latent, 1, other.Gradient.Latent)
	}
}

const (
	// batchSize examples are scored together. Their root vectors then stay in the processor's cache for every class.
	batchSize = 16
	// negligible is the error in a class's probability below which it is left out of the
	// gradient. That is about what rounding the scores costs, and spares most backward passes.
	negligible = 1e-5
)

// A batch is the memory for [batchSize] examples.
type batch struct {
	roots, scores, residuals, sum []float32
	logs                          []float64
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func resize[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }

// Evaluate returns the examples' loss under w.
func Evaluate(ctx context.Context, w *mmhcrf.Weights, examples []mmhcrf.Example) (Loss, error) {
	if len(examples) == 0 {
		return Loss{}, nil
	}
	loss := Loss{Gradient: mmhcrf.Weights{Root: matrix.New(w.Root.Rows, w.Root.Cols), Latent: make([]float32, len(w.Latent))}}
	b := batches.Get().(*batch)
	defer batches.Put(b)
	for some := range slices.Chunk(examples, batchSize) {
		if err := ctx.Err(); err != nil {
			return Loss{}, err
		}
		if err := b.pack(w, some); err != nil {
			return Loss{}, err
		}
		b.addTo(&loss, w, some)
	}
	return loss, nil
}

// pack checks the examples, and lays their root vectors end to end.
func (b *batch) pack(w *mmhcrf.Weights, examples []mmhcrf.Example) error {
	b.roots = b.roots[:0]
	for _, x := range examples {
		start := len(b.roots)
		for _, piece := range x.Root {
			b.roots = append(b.roots, piece...)
		}
		if size := len(b.roots) - start; x.Class < 0 || x.Class >= w.Root.Rows || size != w.Root.Cols {
			return fmt.Errorf("an example of class %d with %d root features does not fit weights for %d classes and %d features",
				x.Class, size, w.Root.Rows, w.Root.Cols)
		}
		if _, ok := x.Hidden.(latent.Summable); !ok && x.Hidden != nil {
			return fmt.Errorf("the labellings of a %T cannot be summed over; train it by its margin", x.Hidden)
		}
	}
	return nil
}

// addTo adds the packed examples' loss. An example's gradient is the sum over
// the classes of the residual, p(y | x) − 1(y = yᵢ), times the expected Φ(x, h, y).
func (b *batch) addTo(loss *Loss, w *mmhcrf.Weights, examples []mmhcrf.Example) {
	n, classes, size := len(examples), w.Root.Rows, w.Root.Cols
	b.scores, b.residuals, b.sum, b.logs = resize(b.scores, n*classes), resize(b.residuals, n*classes), resize(b.sum, size), resize(b.logs, classes)
	roots := matrix.Dense{Rows: n, Cols: size, Data: b.roots}
	simd.DotBlock(b.scores, roots.RowViews(), w.Root.RowViews(), size)
	for i := range examples {
		x := &examples[i]
		for y := range classes {
			b.logs[y] = float64(b.scores[i*classes+y]) + float64(hiddenScore(w, x, y))
		}
		floats.AddConst(-floats.Max(b.logs), b.logs)
		shares, total := b.scores[i*classes:][:classes], 0.0
		convert(shares, b.logs)
		simd.Exp(shares, shares, 1)
		for _, share := range shares {
			total += float64(share)
		}
		loss.Value += math.Log(total) - b.logs[x.Class]
		for y, share := range shares {
			residual := float64(share) / total
			if y == x.Class {
				residual--
			}
			if math.Abs(residual) < negligible {
				residual = 0
			} else if x.Hidden != nil {
				x.Hidden.(latent.Summable).AddMean(loss.Gradient.Latent, w.Latent, y, float32(residual))
			}
			b.residuals[y*n+i] = float32(residual)
		}
	}
	for y := range classes {
		b.addRoots(loss.Gradient.Root.Row(y), roots, b.residuals[y*n:][:n])
	}
}

// addRoots adds each root vector times its residual to dst.
func (b *batch) addRoots(dst []float32, roots matrix.Dense, residuals []float32) {
	left := 0
	for _, residual := range residuals {
		if residual != 0 {
			left++
		}
	}
	// One pass over all is twice as fast for each, but once the fit is good most classes have few residuals left.
	if 2*left > len(residuals) {
		simd.Filter(b.sum, roots.Data, roots.Cols, residuals)
		simd.Axpy(dst, 1, b.sum)
		return
	}
	for i, residual := range residuals {
		if residual != 0 {
			simd.Axpy(dst, residual, roots.Row(i))
		}
	}
}
