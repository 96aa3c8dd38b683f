package encode

import (
	"math"
	"slices"

	"example.com/kinema/features/plane"
)

// A Span is a run of a vector's values that describe one channel in one part of the picture.
type Span struct {
	// First and End are the run's bounds, End excluded.
	First, End int
	Channel    string
	// Region is in shares of the picture's width and height. It is a region of the pyramid,
	// narrowed for a Gaussian that models position to one standard deviation round its mean.
	Region plane.Rect
}

// Spans says what each of a vector's values describes. They are in order, and cover the vector.
func (v *Vocabulary) Spans() (spans []Span) {
	end := 0
	for i, c := range v.Layout.Channels {
		book, p := v.Codebooks[i], c.plan(v.Kind)
		add := func(size int, region plane.Rect) {
			spans, end = append(spans, Span{end, end + size, c.Name, region}), end+size
		}
		for _, g := range p.Pyramid {
			for cell := range g.cells() {
				region := plane.Rect{X: float32(cell % g.Across), Y: float32(cell / g.Across), W: 1, H: 1}.Scale(1/float32(g.Across), 1/float32(g.Down))
				if v.Kind == Words {
					add(book.Centres.Rows, region)
					continue
				}
				for _, size := range []int{2 * book.Centres.Cols, 1} { // every Gaussian's moments, then its occupancy
					for k := range book.Centres.Rows {
						r := region
						r.X, r.W = book.narrow(p, k, v.Layout.X, r.X, r.W)
						r.Y, r.H = book.narrow(p, k, v.Layout.Y, r.Y, r.H)
						add(size, r)
					}
				}
			}
		}
	}
	return spans
}

// narrow returns the part of a stretch in which Gaussian k lies, if it models that column of position.
func (b Codebook) narrow(p Plan, k, column int, from, length float32) (float32, float32) {
	extra := slices.Index(p.Extra, column)
	if extra < 0 {
		return from, length
	}
	l := b.Centres.Cols - len(p.Extra) + extra
	mean, reach := float64(b.Centres.Row(k)[l])/p.ExtraWeight, math.Sqrt(float64(b.Variances.Row(k)[l]))/math.Abs(p.ExtraWeight)
	low, high := max(from, float32(mean-reach)), min(from+length, float32(mean+reach))
	return low, max(high-low, 0)
}
