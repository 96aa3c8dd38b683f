package mmhcrf

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/latent"
)

const (
	// maxPasses bounds one round's work: solving a working set exactly is wasted while constraints are missing.
	maxPasses = 10
	// aim is the share of the last measured gap that a round tries to leave.
	aim = 0.2
	// patience is how many rounds a constraint stays in the working set without weight.
	patience = 2
)

// A constraint is a class and a labelling, with the dual variable α of Eq. 10.
type constraint struct {
	class     int
	labelling latent.Labelling
	alpha     float64
	idle      int // rounds since it last had weight
}

// A workingSet is one example's constraints. The first is the true class, whose Ψ is
// zero and whose α takes up what the others leave of C. The example's share of w is
//
//	C·Φ(first) − Σ α·Φ.
type workingSet []constraint

// extend drops the constraints that have long been idle, and adds the rivals that score above the bar.
func (set *workingSet) extend(rivals []Guess, bar float32) {
	kept := (*set)[:1]
	for _, c := range (*set)[1:] {
		if c.idle++; c.alpha > 0 {
			c.idle = 0
		}
		if c.idle < patience {
			kept = append(kept, c)
		}
	}
	for _, g := range rivals {
		known := func(c constraint) bool { return c.class == g.Class && slices.Equal(c.labelling, g.Labelling) }
		if g.Score > bar && !slices.ContainsFunc(kept, known) {
			kept = append(kept, constraint{class: g.Class, labelling: g.Labelling})
		}
	}
	*set = kept
}

// relabel gives the true class a new labelling. The α stay, as a warm start, so w moves.
func (set workingSet) relabel(x *Example, w *Weights, h latent.Labelling, cost float64) {
	truth := &set[0]
	if share := float32(cost - truth.alpha); share > 0 && !slices.Equal(h, truth.labelling) {
		x.Hidden.Add(w.Latent, truth.class, truth.labelling, -share)
		x.Hidden.Add(w.Latent, truth.class, h, share)
	}
	truth.labelling = h
}

// ascend raises the dual over the working sets, one example at a time in a seeded order.
func (s *State) ascend(ctx context.Context, examples []Example) error {
	var active []*block
	for i, set := range s.sets {
		if len(set) > 1 {
			active = append(active, &block{x: &examples[i], set: set})
		}
	}
	a := ascent{w: &s.Weights, cost: s.Options.Cost, scratch: make([]float32, len(s.Weights.Latent))}
	random := rand.New(rand.NewPCG(s.Options.Seed, uint64(s.Rounds)))
	target := aim * max(s.Gap, s.Options.Tolerance)
	s.keepBounds() // labelling again moves w too
	for range maxPasses {
		if err := ctx.Err(); err != nil {
			return err
		}
		random.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		var gap float64
		for _, b := range active {
			gap += a.visit(b)
			s.keepBounds()
		}
		if gap <= target*s.dual() {
			break
		}
		active = slices.DeleteFunc(active, func(b *block) bool { return b.settled >= 2 })
	}
	return nil
}

// A block is one example's part of the dual, during one round.
type block struct {
	x       *Example
	set     workingSet
	gram    []float64 // Φ·Φ for each pair of constraints, computed on first use
	settled int       // visits in a row that found nothing to do
}

type ascent struct {
	w    *Weights
	cost float64

	scratch          []float32 // zeros, as many as there are latent weights
	root             []float32
	gradient, change []float64
}

// visit solves Eq. 12 for one example and returns the example's share of the duality gap before it.
func (a *ascent) visit(b *block) float64 {
	a.differentiate(b)
	top := slices.Max(a.gradient)
	var gap float64
	for k, c := range b.set {
		gap += c.alpha * (top - a.gradient[k])
	}
	if gap == 0 {
		b.settled++
		return 0
	}
	b.settled = 0
	if b.gram == nil {
		a.computeGram(b)
	}
	a.exchange(b)
	a.apply(b)
	return gap
}

// firstOfClass returns the first constraint with the same class as constraint k. They share their root features.
func (set workingSet) firstOfClass(k int) int {
	first := 0
	for set[first].class != set[k].class {
		first++
	}
	return first
}

// differentiate sets the dual's gradient, δ(y, yᵢ) + w·Φ, up to a constant.
func (a *ascent) differentiate(b *block) {
	a.root, a.gradient = a.root[:0], a.gradient[:0]
	for k, c := range b.set {
		if first := b.set.firstOfClass(k); first < k {
			a.root = append(a.root, a.root[first])
		} else {
			a.root = append(a.root, b.x.rootDot(a.w.Root.Row(c.class)))
		}
		g := float64(a.root[k])
		if b.x.Hidden != nil {
			g += float64(b.x.Hidden.Score(a.w.Latent, c.class, c.labelling))
		}
		if k > 0 {
			g++
		}
		a.gradient = append(a.gradient, g)
	}
}

func (a *ascent) computeGram(b *block) {
	var rootNorm float32
	for _, piece := range b.x.Root {
		rootNorm += simd.Dot(piece, piece)
	}
	n, hidden := len(b.set), b.x.Hidden
	b.gram = make([]float64, n*n)
	for k, c := range b.set {
		if hidden != nil {
			hidden.Add(a.scratch, c.class, c.labelling, 1)
		}
		for l, d := range b.set[:k+1] {
			var dot float64
			if hidden != nil {
				dot = float64(hidden.Score(a.scratch, d.class, d.labelling))
			}
			if c.class == d.class {
				dot += float64(rootNorm)
			}
			b.gram[k*n+l], b.gram[l*n+k] = dot, dot
		}
		clear(a.scratch)
	}
}

// exchange maximises over the example's α, which are not negative and sum to C, by
// moving weight from the constraint with the least gradient to that with the greatest.
func (a *ascent) exchange(b *block) {
	const precision = 1e-4 // of a margin of 1
	n, g := len(b.set), a.gradient
	a.change = slices.Grow(a.change[:0], n)[:n]
	clear(a.change)
	for range 4 * n {
		up, down := 0, -1
		for k, c := range b.set {
			if g[k] > g[up] {
				up = k
			}
			if c.alpha > 0 && (down < 0 || g[k] < g[down]) {
				down = k
			}
		}
		if g[up]-g[down] < precision {
			return
		}
		curvature := b.gram[up*n+up] + b.gram[down*n+down] - 2*b.gram[up*n+down]
		step := min(b.set[down].alpha, (g[up]-g[down])/max(curvature, math.SmallestNonzeroFloat32))
		b.set[up].alpha += step
		b.set[down].alpha -= step
		a.change[up] += step
		a.change[down] -= step
		for k := range g {
			g[k] -= step * (b.gram[up*n+k] - b.gram[down*n+k])
		}
	}
}

// apply brings w in line with the changed α.
func (a *ascent) apply(b *block) {
	clear(a.root)
	for k, c := range b.set {
		change := float32(a.change[k])
		a.root[b.set.firstOfClass(k)] += change
		if change != 0 && b.x.Hidden != nil {
			b.x.Hidden.Add(a.w.Latent, c.class, c.labelling, -change)
		}
	}
	for k, change := range a.root {
		if change != 0 {
			b.x.rootAdd(a.w.Root.Row(b.set[k].class), -change)
		}
	}
}
