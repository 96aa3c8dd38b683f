package trajectory

import "example.com/kinema/internal/simd"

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

// corner is a textured point of the grid.
type corner struct {
	square int   // its number in the grid
	place  point // in the frame
}

// cornerFinder is working memory that all levels share.
type cornerFinder struct {
	smoothed  field     // the slope along one row of the grid
	strengths []float32 // of each point of the grid
	strongest float32
}

// measure finds each point's strength: the smaller eigenvalue of its structure tensor, doubled.
func (f *cornerFinder) measure(slope field) {
	const margin = (gridStep - tensorSide) / 2
	w := slope[0].W
	f.smoothed.resize(w, tensorSide)
	xs, ys := f.smoothed[0].Pix, f.smoothed[1].Pix
	f.strengths, f.strongest = f.strengths[:0], 0
	for row := range slope[0].H / gridStep {
		top := (row*gridStep + margin) * w
		simd.Filter(xs, slope[0].Pix[top-w:], w, sobel)
		simd.Filter(ys, slope[1].Pix[top-1:], 1, sobel)
		for col := range w / gridStep {
			var xx, xy, yy float32
			for i := col*gridStep + margin; i < len(xs); i += w {
				dx, dy := xs[i:i+tensorSide], ys[i:i+tensorSide]
				xx += dx[0]*dx[0] + dx[1]*dx[1] + dx[2]*dx[2]
				xy += dx[0]*dy[0] + dx[1]*dy[1] + dx[2]*dy[2]
				yy += dy[0]*dy[0] + dy[1]*dy[1] + dy[2]*dy[2]
			}
			strength := xx + yy - point{xx - yy, 2 * xy}.length()
			if f.strengths = append(f.strengths, strength); strength > f.strongest {
				f.strongest = strength
			}
		}
	}
}

// strong appends the grid's strong corners, in every nth row and column.
func (f *cornerFinder) strong(corners []corner, g geometry, nth int) []corner {
	weakest, cols := cornerShare*f.strongest, g.w/gridStep
	pitch := point{gridStep / g.zoom.x, gridStep / g.zoom.y}
	for row := nth / 2; row < g.h/gridStep; row += nth {
		for col := nth / 2; col < cols; col += nth {
			if i := row*cols + col; f.strengths[i] > weakest {
				corners = append(corners, corner{i, point{(float32(col) + 0.5) * pitch.x, (float32(row) + 0.5) * pitch.y}})
			}
		}
	}
	return corners
}
