package trajectory

import (
	"iter"
	"slices"

	"example.com/kinema/internal/simd"
)

const (
	// gridStep is the distance between the points that tracks start from, in a level's pixels.
	gridStep = 5
	// cornerShare is how strong a corner must be, beside the grid's strongest, for its flow to be trusted.
	// The papers take 0.001 of the strongest at any pixel, which is about twice as strong.
	cornerShare = 0.002
	// tensorSide is the side of the square that a corner is measured over.
	tensorSide = 3
)

// sobel smooths a slope at right angles to its direction.
var sobel = []float32{1, 2, 1}

// findCorners measures each point of the grid: the smaller eigenvalue of its structure tensor, doubled.
func (l *level) findCorners() {
	const margin = (gridStep - tensorSide) / 2
	w := l.picture.W
	l.smoothed.resize(w, tensorSide)
	xs, ys := l.smoothed[0].Pix, l.smoothed[1].Pix
	l.corners = l.corners[:0]
	for row := range l.picture.H / gridStep {
		top := (row*gridStep + margin) * w
		simd.Filter(xs, l.slope[0].Pix[top-w:], w, sobel)
		simd.Filter(ys, l.slope[1].Pix[top-1:], 1, sobel)
		for col := range w / gridStep {
			var xx, xy, yy float32
			for i := col*gridStep + margin; i < len(xs); i += w {
				dx, dy := xs[i:i+tensorSide], ys[i:i+tensorSide]
				xx += dx[0]*dx[0] + dx[1]*dx[1] + dx[2]*dx[2]
				xy += dx[0]*dy[0] + dx[1]*dy[1] + dx[2]*dy[2]
				yy += dy[0]*dy[0] + dy[1]*dy[1] + dy[2]*dy[2]
			}
			l.corners = append(l.corners, xx+yy-point{xx - yy, 2 * xy}.length())
		}
	}
}

// textured yields the index and the place in the frame of the grid's strong corners, in every nth row and column.
func (l *level) textured(nth int) iter.Seq2[int, point] {
	return func(yield func(int, point) bool) {
		weakest, cols := cornerShare*slices.Max(l.corners), l.picture.W/gridStep
		pitch := point{gridStep / l.zoom.x, gridStep / l.zoom.y}
		for row := nth / 2; row < l.picture.H/gridStep; row += nth {
			for col := nth / 2; col < cols; col += nth {
				i := row*cols + col
				if l.corners[i] > weakest && !yield(i, point{(float32(col) + 0.5) * pitch.x, (float32(row) + 0.5) * pitch.y}) {
					return
				}
			}
		}
	}
}

// markTaken notes which squares of the grid hold a track.
func (l *level) markTaken() {
	l.taken = slices.Grow(l.taken[:0], len(l.corners))[:len(l.corners)]
	clear(l.taken)
	cols, rows := l.picture.W/gridStep, l.picture.H/gridStep
	for _, t := range l.tracks {
		if col, row := int(t.head.x*l.zoom.x/gridStep), int(t.head.y*l.zoom.y/gridStep); col < cols && row < rows {
			l.taken[row*cols+col] = true
		}
	}
}
