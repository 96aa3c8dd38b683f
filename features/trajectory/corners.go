package trajectory

import (
	"iter"
	"math"
	"slices"
)

const (
	// gridStep is the distance between the points that tracks start from, in a level's pixels.
	gridStep = 5
	// cornerShare is how strong a corner must be, beside the strongest, for its flow to be trusted.
	cornerShare = 0.001
)

// findCorners measures each point of the grid: the smaller eigenvalue of its 3×3 structure tensor, doubled.
func (l *level) findCorners() {
	w := l.picture.W
	l.corners = l.corners[:0]
	for row := range l.picture.H / gridStep {
		for col := range w / gridStep {
			var xx, xy, yy float32
			first := (row*gridStep+gridStep/2-1)*w + col*gridStep + gridStep/2 - 1
			for i := first; i < first+3*w; i += w {
				dx, dy := l.dx.Pix[i:i+3], l.dy.Pix[i:i+3]
				xx += dx[0]*dx[0] + dx[1]*dx[1] + dx[2]*dx[2]
				xy += dx[0]*dy[0] + dx[1]*dy[1] + dx[2]*dy[2]
				yy += dy[0]*dy[0] + dy[1]*dy[1] + dy[2]*dy[2]
			}
			l.corners = append(l.corners, xx+yy-float32(math.Sqrt(float64((xx-yy)*(xx-yy)+4*xy*xy))))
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
