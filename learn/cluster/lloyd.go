package cluster

import (
	"context"
	"math"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// With these, 25 rounds on descriptors of 14 to 96 values end a little lower than plain ones, for a third of the comparisons.
const (
	// A quick round moves the centres after each of up to mostParts parts of the points, which have at least partRows.
	mostParts, partRows = 8, 1024
	// overshoot is how far a centre goes beyond its members' mean, as a share of the mean's movement in
	// about the last round. It is heading that way. From about 1, the centres swing to and fro.
	overshoot = 0.5
	// patience, times the fourth root of the dimensions, is how many times the gap between a point's two nearest
	// centres they may travel before it is looked at again. 1 would be safe, but in many dimensions few steps lead towards the point.
	patience = 1.5
)

// lloyd is the state of Lloyd's iterations.
type lloyd struct {
	points  [][]float32
	norms   []float32 // squared
	members []int
	// due is how far a point's centre must have travelled for the point to be looked at again.
	due []float32

	centres, sums matrix.Dense
	recent        matrix.Dense // each cluster's mean, averaged over the last few parts
	counts        []int
	// travelled sums the length of each centre's steps, and of the average centre's, which stands for its rivals.
	travelled []float32

	asked []int
	rows  [][]float32
	found []nearest
}

func newLloyd(points [][]float32, norms []float32, centres matrix.Dense) *lloyd {
	n, k := len(points), centres.Rows
	return &lloyd{
		points: points, norms: norms, members: slices.Repeat([]int{-1}, n), due: make([]float32, n),
		centres: centres, sums: matrix.New(k, centres.Cols), recent: matrix.New(k, centres.Cols),
		counts: make([]int, k), travelled: make([]float32, k),
		asked: make([]int, n), found: make([]nearest, n),
	}
}

// thoroughRound is a plain iteration. It reports whether any point moved.
func (l *lloyd) thoroughRound(ctx context.Context) (moved bool, err error) {
	for i := range l.points {
		l.asked[i] = i
	}
	moved, err = l.reassign(ctx, l.asked, l.points)
	l.step(1)
	return moved, err
}

// quickRound looks only at the points that are due. A part is every so many runs of points, and so a fair sample however they are ordered.
func (l *lloyd) quickRound(ctx context.Context) (moved bool, err error) {
	const run = 64
	parts := max(1, min(mostParts, len(l.points)/partRows))
	for part := range parts {
		n := 0
		for first := part * run; first < len(l.points); first += parts * run {
			for i := first; i < min(first+run, len(l.points)); i++ {
				// Written so that the compiler needs no branch, which could not be predicted.
				if l.asked[n] = i; l.due[i] <= l.travelled[l.members[i]] {
					n++
				}
			}
		}
		l.rows = l.rows[:0]
		for _, i := range l.asked[:n] {
			l.rows = append(l.rows, l.points[i])
		}
		some, err := l.reassign(ctx, l.asked[:n], l.rows)
		if err != nil {
			return false, err
		}
		moved = moved || some
		l.step(parts)
	}
	return moved, nil
}

// reassign gives some points, whose rows these are, to their nearest centres.
func (l *lloyd) reassign(ctx context.Context, asked []int, rows [][]float32) (moved bool, err error) {
	if err := NewFinder(l.centres).rankAll(ctx, l.found, rows); err != nil {
		return false, err
	}
	wait := patience * root(root(float32(l.centres.Cols)))
	for at, i := range asked {
		f := l.found[at]
		l.due[i] = l.travelled[f.centre] + wait*(root(l.norms[i]-2*f.second)-root(l.norms[i]-2*f.first))
		if from := l.members[i]; from != f.centre {
			if from >= 0 {
				l.count(i, -1)
			}
			l.members[i], moved = f.centre, true
			l.count(i, +1)
		}
	}
	return moved, nil
}

// root returns the square root of what rounding may have left a little below zero.
func root(square float32) float32 { return float32(math.Sqrt(math.Abs(float64(square)))) }

// count adds point i to its cluster's sums (+1), or takes it out (−1).
func (l *lloyd) count(i, sign int) {
	simd.Axpy(l.sums.Row(l.members[i]), float32(sign), l.points[i])
	l.counts[l.members[i]] += sign
}

// step moves each centre that has members, after one of a round's parts. If there is only one, it moves to their mean.
func (l *lloyd) step(parts int) {
	before, total := make([]float32, l.centres.Cols), float32(0)
	for c, n := range l.counts {
		if n == 0 {
			continue
		}
		centre, recent := l.centres.Row(c), l.recent.Row(c)
		copy(before, centre)
		simd.Affine(centre, 1/float32(n), l.sums.Row(c), 0)
		simd.Affine(recent, 1-1/float32(parts), recent, 0)
		simd.Axpy(recent, 1/float32(parts), centre)
		if parts > 1 {
			simd.Affine(centre, 1+overshoot, centre, 0)
			simd.Axpy(centre, -overshoot, recent)
		}
		simd.Axpy(before, -1, centre)
		distance := length(before)
		l.travelled[c], total = l.travelled[c]+distance, total+distance
	}
	simd.Affine(l.travelled, 1, l.travelled, total/float32(len(l.counts)))
}

// settle puts each centre at its members' mean, free of overshoot and of the rounding that comings and goings left in the sums.
func (l *lloyd) settle() {
	clear(l.sums.Data)
	clear(l.counts)
	for i := range l.points {
		l.count(i, +1)
	}
	l.step(1)
}
