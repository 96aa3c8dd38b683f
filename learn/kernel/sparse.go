package kernel

import (
	"context"
	"math"
	"slices"
	"sync"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// Rows count as sparse if at most one value in sparseShare is not zero. Their sums then take under half the time.
	sparseShare = 6
	// Squared distances come from dot products, which loses digits between rows that are close for their length. Such pairs
	// are summed again in full. So that they are few, at most one in closePairs of a sample may be one, and no row's
	// squared length may be over longestRow times the usual squared distance.
	closePairs, longestRow = 16, 64
	// A task compares a panel with this many rows, which repays making the panel.
	sparseTask = 4096
)

// Sparse serves the [L2] or [Linear] sums of rows that are mostly zeros, at the cost of their other values.
// The sums are symmetric bit for bit, and differ from those of [Block] by rounding.
type Sparse struct {
	x       [][]float32
	rows    []simd.SparseRow
	lengths []float32 // squared; nil under Linear
	// width is that of dense rows whose sums take as long: a value costs twice as much, and a panel must be made.
	width int
}

// NewSparse returns nil if the distance or the rows do not suit.
func NewSparse(d Distance, x [][]float32) *Sparse {
	if d != L2 && d != Linear || len(x) < 2 || len(x[0]) < simd.PanelWidth {
		return nil
	}
	rows, values := simd.SparseRows(x, len(x)*len(x[0])/sparseShare)
	if rows == nil {
		return nil
	}
	s := &Sparse{x: x, rows: rows, width: 2*values/len(x) + len(x[0])/8}
	if d == L2 {
		s.lengths = squaredLengths(x)
		steps := make([]float32, min(len(x)-1, typicalRows))
		near := 0
		for k := range steps {
			i := k * (len(x) - 1) / len(steps)
			both := s.lengths[i] + s.lengths[i+1]
			if steps[k] = both - 2*simd.Dot(x[i], x[i+1]); steps[k] <= closeShare*both {
				near++
			}
		}
		if slices.Sort(steps); closePairs*near > len(steps) || !(slices.Max(s.lengths)/longestRow < steps[len(steps)/2]) {
			return nil
		}
	}
	return s
}

func squaredLengths(x [][]float32) []float32 {
	lengths := make([]float32, len(x))
	for i, row := range x {
		lengths[i] = simd.Dot(row, row)
	}
	return lengths
}

func (s *Sparse) pick(at []int) *Sparse {
	return &Sparse{matrix.Pick(s.x, at), matrix.Pick(s.rows, at), matrix.Pick(s.lengths, at), s.width}
}

// Len implements [Source].
func (s *Sparse) Len() int { return len(s.x) }

// Fill implements [Source], on every core.
func (s *Sparse) Fill(dst matrix.Dense, rows, cols []int) {
	a, first := matrix.Pick(s.x, rows), 0
	switch {
	case cols == nil:
		checkShape(dst, len(a), s.Len())
	case len(cols) == 0:
		return
	default:
		checkShape(dst, len(a), len(cols))
		// A solver often asks for a range, which needs no copy.
		if first = cols[0]; !consecutive(cols) {
			s, first = s.pick(cols), 0
		}
	}
	// A fill is short, so it is not cancelled and cannot fail.
	_ = parallel.For(context.Background(), (dst.Cols+sparseTask-1)/sparseTask, func(task int) error {
		from := task * sparseTask
		s.compare(dst.Data[from:], dst.Cols, a, first+from, first+min(from+sparseTask, dst.Cols))
		return nil
	})
}

func consecutive(numbers []int) bool {
	for k, number := range numbers {
		if number != numbers[0]+k {
			return false
		}
	}
	return true
}

// Block sets dst to the sums between the rows a, which need not be sparse, and a range of its own rows, on one goroutine.
func (s *Sparse) Block(dst matrix.Dense, a [][]float32, from, to int) {
	checkShape(dst, len(a), to-from)
	s.compare(dst.Data, dst.Cols, a, from, to)
}

var sparsePanels = sync.Pool{New: func() any { return new([]float32) }}

// compare lays the rows a in panels, so that each value of a sparse row meets a whole line of them.
func (s *Sparse) compare(dst []float32, stride int, a [][]float32, from, to int) {
	room := sparsePanels.Get().(*[]float32)
	defer sparsePanels.Put(room)
	const side = simd.PanelWidth
	for top := 0; top < len(a) && from < to; top += side {
		some, width := a[top:min(top+side, len(a))], len(s.x[0])
		lines := resize(room, width+side+width/side+1, side)
		panel, square, difference := lines.Slice(0, width), lines.Slice(width, width+side), lines.Data[(width+side)*side:][:width]
		if len(some) < side {
			clear(panel.Data)
		}
		simd.Transpose(panel.Data, side, some, 0, width)
		sums, lengths := square.RowViews(), squaredLengths(some)
		for left := from; left < to; left += side {
			count := min(side, to-left)
			simd.SparseDots(square.Data, panel.Data, s.rows[left:left+count])
			for k := 0; s.lengths != nil && k < count; k++ {
				distances := sums[k][:len(some)]
				simd.DotsToDistances(distances, lengths, s.lengths[left+k], closeShare)
				for j, d := range distances {
					if d == 0 {
						copy(difference, some[j])
						simd.Axpy(difference, -1, s.x[left+k])
						distances[j] = min(simd.Dot(difference, difference), math.MaxFloat32)
					}
				}
			}
			simd.Transpose(dst[top*stride+left-from:], stride, sums[:count], 0, len(some))
		}
	}
}
