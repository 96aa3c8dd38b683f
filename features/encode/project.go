package encode

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// covarianceRows is enough for the leading axes of descriptors of a hundred or so values.
	covarianceRows = 20_000
	// batchRows are projected at a time, so that they are still in the cache when they are scored.
	batchRows = 96
)

// principalAxes returns the mean of a channel's columns, and the directions in which they vary most.
func principalAxes(c Channel, sample matrix.Dense, dimensions int) (mean, axes matrix.Dense, err error) {
	rows := slices.DeleteFunc(sample.RowViews(), func(row []float32) bool { return !c.takes(row) })
	used := min(len(rows), covarianceRows)
	// A covariance needs two rows. Rows of zeros make up the number.
	x := mat.NewDense(max(used, 2), c.Size, nil)
	for i := range used {
		for l, v := range rows[i*len(rows)/used][c.Offset:][:c.Size] {
			x.Set(i, l, float64(v))
		}
	}
	var covariance mat.SymDense
	var eigen mat.EigenSym
	var vectors mat.Dense
	stat.CovarianceMatrix(&covariance, x, nil)
	if !eigen.Factorize(&covariance, true) {
		return mean, axes, errors.New("the principal components did not converge")
	}
	eigen.VectorsTo(&vectors)
	mean, axes = matrix.New(1, c.Size), matrix.New(dimensions, c.Size)
	for l := range c.Size {
		mean.Data[l] = float32(stat.Mean(mat.Col(nil, l, x), nil))
		for d := range dimensions {
			axes.Row(d)[l] = float32(vectors.At(l, c.Size-1-d)) // the eigenvalues rise
		}
	}
	return mean, axes, nil
}

// A projection says how rows become the points that a channel's codebook sees.
type projection struct {
	Channel
	plan Plan
	axes simd.Map // unused if the plan has no dimensions
}

func newProjection(c Channel, p Plan, book Codebook) projection {
	if p.Dimensions == 0 {
		return projection{Channel: c, plan: p}
	}
	bias := make([]float32, p.Dimensions)
	for d := range bias {
		bias[d] = -simd.Dot(book.Axes.Row(d), book.Mean.Data)
	}
	return projection{Channel: c, plan: p, axes: simd.NewMap(book.Axes.RowViews(), bias)}
}

// A reader applies a projection, and keeps its working memory between calls.
type reader struct {
	projection
	taken                      [][]float32
	columns, projected, points matrix.Dense
}

// each calls visit with batches of points, and the rows that they came from.
func (r *reader) each(rows matrix.Dense, visit func(points matrix.Dense, from [][]float32)) {
	for i := range rows.Rows {
		if row := rows.Row(i); r.takes(row) {
			r.taken = append(r.taken, row)
		}
		if len(r.taken) == batchRows || len(r.taken) > 0 && i == rows.Rows-1 {
			visit(r.project(), r.taken)
			r.taken = r.taken[:0]
		}
	}
}

func (r *reader) project() matrix.Dense {
	if r.points.Rows == 0 {
		r.points = matrix.New(batchRows, r.pointSize(r.plan))
		r.columns, r.projected = matrix.New(batchRows, r.Size), matrix.New(batchRows, r.axes.Width())
	}
	for i, row := range r.taken {
		copy(r.columns.Row(i), row[r.Offset:])
	}
	values := r.columns
	if r.plan.Dimensions > 0 {
		r.axes.Apply(r.projected.Data, r.columns.Data, len(r.taken), r.Size)
		values = r.projected
	}
	firstExtra := r.points.Cols - len(r.plan.Extra)
	for i, row := range r.taken {
		point := r.points.Row(i)
		copy(point[:firstExtra], values.Row(i))
		for e, column := range r.plan.Extra {
			point[firstExtra+e] = float32(r.plan.ExtraWeight) * row[column]
		}
	}
	return r.points.Slice(0, len(r.taken))
}
