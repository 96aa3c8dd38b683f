package cluster

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// batchRows points are scored against groupSize centres at a time,
	// so that points, centres and scores stay in a second-level cache.
	batchRows = 96
	groupSize = 512
	// markBits is how many scores one word of [simd.Leaders] marks.
	markBits = 64
)

// A Finder finds the nearest of a set of centres. It is safe for concurrent use.
type Finder struct {
	// groups score x·c − |c|²/2, which is largest for the nearest centre c.
	groups []simd.Map
}

// NewFinder returns a finder for a copy of centres, which is not empty.
func NewFinder(centres matrix.Dense) *Finder {
	var f Finder
	for group := range slices.Chunk(centres.RowViews(), groupSize) {
		bias := make([]float32, len(group))
		for j, c := range group {
			bias[j] = -simd.Dot(c, c) / 2
		}
		f.groups = append(f.groups, simd.NewMap(group, bias))
	}
	return &f
}

var scoreBuffers = sync.Pool{New: func() any { return new([batchRows * groupSize]float32) }}

// Nearest sets member[i] to the centre nearest to row i of points, or to −1 if NaN or infinity leaves none nearest.
func (f *Finder) Nearest(member []int, points matrix.Dense) {
	scores := scoreBuffers.Get().(*[batchRows * groupSize]float32)
	defer scoreBuffers.Put(scores)
	var bests [batchRows]float32
	var allMarks [groupSize / markBits]uint64
	for from := 0; from < points.Rows; from += batchRows {
		batch := points.Slice(from, min(from+batchRows, points.Rows))
		for i := range batch.Rows {
			member[from+i], bests[i] = -1, -math.MaxFloat32
		}
		for g, group := range f.groups {
			width := group.Width()
			marks := allMarks[:width/markBits]
			group.Apply(scores[:], batch.Data, batch.Rows, batch.Cols)
			for i := range batch.Rows {
				if best := simd.Leaders(marks, scores[i*width:], 0); best > bests[i] && best <= math.MaxFloat32 {
					word := slices.IndexFunc(marks, func(m uint64) bool { return m != 0 })
					member[from+i], bests[i] = g*groupSize+word*markBits+bits.TrailingZeros64(marks[word]), best
				}
			}
		}
	}
}
