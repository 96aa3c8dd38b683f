package fragment

import (
	"math"
	"slices"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// A descriptor is gridRows × gridColumns × cellValues, the last varying fastest.
const (
	gridRows, gridColumns = 6, 4
	descriptorSize        = gridRows * gridColumns * cellValues
)

// The values of a cell: motion in the four directions of package efros, edges by the direction of their gradient, and brightness.
const (
	right = iota
	left
	down
	up
	across
	falling
	upright
	rising
	brightness
	cellValues
)

const (
	// cellSide is a cell's side, in pixels, when edges are measured: coarse enough to pass over the texture of clothes.
	cellSide = 12
	// restEdges is added to the edges' squared length before dividing by the root, so that noise on a blank wall stays small.
	restEdges = 1e5
	// actionEdges is the weight of edges under [Action]. With more, fragments group by person rather than by action.
	actionEdges = 0.25
)

// Size is the length of a fragment's vector: the mean descriptor of its first half, and then that of its second.
const Size = 2 * descriptorSize

// meanLevel weighs a cell's pixels to give their mean, from 0 to 1.
var meanLevel = slices.Repeat([]float32{1.0 / (255 * cellSide * cellSide)}, cellSide*cellSide)

// A describer keeps its working memory between frames.
type describer struct {
	shrink        plane.Resampler
	filter        plane.Filter
	small, dx, dy plane.Floats
}

// describe returns the descriptor of a window, given its motion image and its picture.
// Motion and edges each have a length of nearly 1, and brightness is from 0 to 1.
func (d *describer) describe(motion matrix.Dense, picture plane.Bytes) []float32 {
	const pooled, w = efros.Width / gridColumns, gridColumns * cellSide
	cells := matrix.New(gridRows*gridColumns, cellValues)
	for at, directions := range motion.RowViews() {
		cell := cells.Row(at/efros.Width/pooled*gridColumns + at%efros.Width/pooled)
		simd.Axpy(cell[right:up+1], 1.0/pooled, directions)
	}

	d.shrink.Bytes(&d.small, w, gridRows*cellSide, picture, picture.Bounds())
	for at, cell := range cells.RowViews() {
		cell[brightness] = simd.WindowDot(meanLevel, d.small.Pix[(at/gridColumns*w+at%gridColumns)*cellSide:], cellSide, cellSide, w)
	}

	slope, same := []float32{-1, 0, 1}, []float32{1}
	d.filter.Apply(&d.dx, d.small, slope, same)
	d.filter.Apply(&d.dy, d.small, same, slope)
	const blockSide, cellBlocks = 4, cellSide / 4 // the widest that simd.Directions takes
	octants, blocks := matrix.New(cells.Rows, simd.Octants), matrix.New(w/blockSide, simd.Octants)
	for strip := range gridRows * cellBlocks {
		from := strip * blockSide * w
		simd.Directions(blocks.Data, simd.Octants, d.dx.Pix[from:], d.dy.Pix[from:], w, blockSide, 1)
		for block := range blocks.Rows {
			simd.Axpy(octants.Row(strip/cellBlocks*gridColumns+block/cellBlocks), 1, blocks.Row(block))
		}
	}
	// Opposite directions are one, so that dark on light is the same pose as light on dark.
	energy := float32(restEdges)
	for at, bins := range octants.RowViews() {
		edges := cells.Row(at)[across : rising+1]
		for k := range edges {
			edges[k] = bins[k] + bins[k+len(edges)]
		}
		energy += simd.Dot(edges, edges)
	}
	for _, cell := range cells.RowViews() {
		edges := cell[across : rising+1]
		simd.Affine(edges, float32(1/math.Sqrt(float64(energy))), edges, 0)
	}
	return cells.Data
}

// Likeness says what makes two fragments alike.
type Likeness int

const (
	// Action compares motion and pose, whoever acts and wherever.
	Action Likeness = iota
	// Looks also compares the brightness of each cell, so that similar fragments make similar pictures.
	Looks
)

// Vector returns the vector of the fragment that begins with frames[0].
func (l Likeness) Vector(frames []Frame) []float32 {
	halves := matrix.New(2, descriptorSize)
	for i, f := range frames[:Length] {
		simd.Axpy(halves.Row(2*i/Length), 2.0/Length, f.Descriptor)
	}
	if l == Action {
		for cell := range slices.Chunk(halves.Data, cellValues) {
			simd.Affine(cell[across:rising+1], actionEdges, cell[across:rising+1], 0)
			cell[brightness] = 0
		}
	}
	return halves.Data
}

// movement returns the length of the motion in a fragment's vector, which is from 0 to 1.
func movement(vector []float32) float64 {
	var energy float32
	for at := 0; at < Size; at += cellValues {
		energy += simd.Dot(vector[at+right:at+up+1], vector[at+right:])
	}
	return math.Sqrt(float64(energy) / 2)
}

// mirrored returns the vectors, or the reliabilities, that the mirror images of some fragments would have.
func mirrored(vectors [][]float32) (mirrors [][]float32) {
	for _, v := range vectors {
		m := make([]float32, Size)
		for cell := range Size / cellValues {
			opposite := cell + gridColumns - 1 - 2*(cell%gridColumns)
			values := m[cell*cellValues:][:cellValues]
			copy(values, v[opposite*cellValues:])
			values[right], values[left] = values[left], values[right]
			values[falling], values[rising] = values[rising], values[falling]
		}
		mirrors = append(mirrors, m)
	}
	return mirrors
}
