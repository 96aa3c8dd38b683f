package cluster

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
	// groupSize centres are scored at a time, so that their scores stay in a first-level cache beside the points.
	groupSize = 60
	// termsPerTask is about 100 µs of work, which is worth waking another core for.
	termsPerTask = 1 << 23
)

// A Finder finds the nearest of a set of centres. It is safe for concurrent use.
type Finder struct {
	// A point x scores x·c + bias, where the bias is −|c|²/2. That is highest for the nearest centre c.
	centres [][]float32
	bias    []float32
}

// NewFinder returns a finder for centres, which is not empty and must not change while it is in use.
func NewFinder(centres matrix.Dense) *Finder {
	f := &Finder{centres: centres.RowViews(), bias: make([]float32, centres.Rows)}
	for j, c := range f.centres {
		f.bias[j] = -simd.Dot(c, c) / 2
	}
	return f
}

// nearest is a point's nearest centre, or −1, with its score and that of the next nearest.
type nearest struct {
	centre        int
	first, second float32
}

// Nearest sets member[i] to the centre nearest to row i of points, or to −1 if NaN or infinity leaves none nearest.
func (f *Finder) Nearest(member []int, points matrix.Dense) {
	var rows [simd.PanelWidth][]float32
	var found [simd.PanelWidth]nearest
	for from := 0; from < points.Rows; from += len(rows) {
		n := min(len(rows), points.Rows-from)
		for i := range n {
			rows[i] = points.Row(from + i)
		}
		f.rankPanel(found[:], rows[:n])
		for i := range n {
			member[from+i] = found[i].centre
		}
	}
}

// rankAll finds each point's nearest centres, on every core.
func (f *Finder) rankAll(ctx context.Context, found []nearest, points [][]float32) error {
	share := simd.PanelWidth * (1 + termsPerTask/(simd.PanelWidth*len(f.centres)*len(f.centres[0])))
	return parallel.For(ctx, (len(points)+share-1)/share, func(task int) error {
		for from := task * share; from < min((task+1)*share, len(points)); from += simd.PanelWidth {
			f.rankPanel(found[from:], points[from:min(from+simd.PanelWidth, len(points))])
		}
		return nil
	})
}

// ranker is the memory in which a panel of points is ranked.
type ranker struct {
	simd.Ranking
	values []float32 // a group's scores, and then the panel
}

var rankers = sync.Pool{New: func() any { return new(ranker) }}

func (f *Finder) rankPanel(found []nearest, points [][]float32) {
	const width = simd.PanelWidth
	r, n := rankers.Get().(*ranker), len(f.centres[0])
	defer rankers.Put(r)
	r.values = slices.Grow(r.values[:0], (groupSize+n)*width)[:(groupSize+n)*width]
	scores, panel := r.values[:groupSize*width], r.values[groupSize*width:]
	simd.Transpose(panel, width, points, 0, n)
	for i := range points {
		r.First[i], r.Second[i], r.Leader[i] = -math.MaxFloat32, -math.MaxFloat32, -1
	}
	for from := 0; from < len(f.centres); from += groupSize {
		end := min(from+groupSize, len(f.centres))
		simd.Product.Plain().Panel(scores, width, f.centres[from:end], panel, n, len(points), false)
		r.Add(scores, f.bias[from:end], from)
	}
	for i := range points {
		if found[i] = (nearest{int(r.Leader[i]), r.First[i], r.Second[i]}); r.First[i] > math.MaxFloat32 {
			found[i].centre = -1
		}
	}
}
