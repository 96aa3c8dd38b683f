package latent

import (
	"math"

	"example.com/kinema/learn/matrix"
)

// A Spring scores a part that lies d cells from its parent along one axis:
// Pull·(d − Rest) − Stiffness·(d − Rest)².
type Spring struct {
	Rest            int
	Pull, Stiffness float32
}

func (s Spring) score(d int) float64 {
	stretch := float64(d - s.Rest)
	return (float64(s.Pull) - float64(s.Stiffness)*stretch) * stretch
}

// Place returns the cell of each part that maximises the sum of unary[part][cell] and of the springs' scores, and that
// maximum. unary has a row for each part, which is a grid of that width, row by row, and is overwritten.
// springs has each part's spring across and its spring down, and the root's are ignored.
//
// Time is in proportion to parts × cells, where [Tree.Viterbi] would need cells². Stiffness may have either sign.
func (t Tree) Place(unary matrix.Dense, width int, springs [][2]Spring) (Labelling, float32) {
	height, message := unary.Cols/width, make([]float64, unary.Cols)
	var e envelope
	for j := len(t) - 1; j > 0; j-- {
		for cell, score := range unary.Row(j) {
			message[cell] = float64(score)
		}
		for y := range height {
			e.transform(message[y*width:], width, 1, springs[j][0])
		}
		for x := range width {
			e.transform(message[x:], height, width, springs[j][1])
		}
		parent := unary.Row(int(t[j]))
		for cell, score := range message {
			parent[cell] += float32(score)
		}
	}
	h := make(Labelling, len(t))
	h[0] = int32(matrix.Argmax(unary.Row(0)))
	for j := 1; j < len(t); j++ {
		parent, best := int(h[t[j]]), math.Inf(-1)
		for cell, own := range unary.Row(j) {
			score := float64(own) + springs[j][0].score(cell%width-parent%width) + springs[j][1].score(cell/width-parent/width)
			if score > best {
				h[j], best = int32(cell), score
			}
		}
	}
	return h, unary.Data[h[0]]
}

// An envelope holds the places on a line that can be the best for some place of the parent.
type envelope []candidate

type candidate struct {
	at    int
	value float64
	// height is the score with the parent at 0. With the parent at p, the score is
	// height + 2·Stiffness·p·at, plus a term that is the same for every candidate.
	height float64
}

// transform is the distance transform of n values that lie stride apart: values[p] becomes the greatest
// values[q] + s.score(q − p). The best q is always a corner of the upper convex hull of the points (q, height).
// Unlike the usual envelope of parabolas this needs no division, and so holds for a stiffness of 0 or less.
func (e *envelope) transform(values []float64, n, stride int, s Spring) {
	hull := (*e)[:0]
	for q := range n {
		c := candidate{q, values[q*stride], values[q*stride] + s.score(q)}
		if math.IsInf(c.value, -1) && q < n-1 {
			continue // a forbidden cell
		}
		for len(hull) > 1 {
			a, b := hull[len(hull)-2], hull[len(hull)-1]
			if (b.height-a.height)*float64(c.at-b.at) > (c.height-b.height)*float64(b.at-a.at) {
				break
			}
			hull = hull[:len(hull)-1]
		}
		hull = append(hull, c)
	}
	// The best corner moves one way as p rises, or the other way if the stiffness is negative.
	k := 0
	for i := range n {
		p := i
		if s.Stiffness < 0 {
			p = n - 1 - i
		}
		score := func(k int) float64 { return hull[k].value + s.score(hull[k].at-p) }
		for k+1 < len(hull) && score(k+1) >= score(k) {
			k++
		}
		values[p*stride] = score(k)
	}
	*e = hull
}
