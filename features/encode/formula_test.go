package encode_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/kinema/features/encode"
	"example.com/kinema/learn/matrix"
)

func wide(v []float32) []float64 {
	w := make([]float64, len(v))
	for i := range v {
		w[i] = float64(v[i])
	}
	return w
}

// byRegion returns the projected points in each region of a channel.
func byRegion(c encode.Channel, p encode.Plan, book encode.Codebook, rows matrix.Dense) (regions [][][]float64) {
	if p.Pyramid == nil {
		p.Pyramid = []encode.Grid{{Across: 1, Down: 1}}
	}
	for _, g := range p.Pyramid {
		cells := make([][][]float64, g.Across*g.Down)
		for _, row := range rows.RowViews() {
			if c.Only != nil && row[c.Only.Column] != c.Only.Value {
				continue
			}
			point := wide(row[c.Offset:][:c.Size])
			if book.Axes.Rows > 0 {
				centred := floats.SubTo(point, point, wide(book.Mean.Data))
				point = nil
				for _, axis := range book.Axes.RowViews() {
					point = append(point, floats.Dot(centred, wide(axis)))
				}
			}
			for _, column := range p.Extra {
				point = append(point, cmp.Or(p.ExtraWeight, 1)*float64(row[column]))
			}
			cell := int(row[1]*float32(g.Down))*g.Across + int(row[0]*float32(g.Across))
			cells[cell] = append(cells[cell], point)
		}
		regions = append(regions, cells...)
	}
	return regions
}

func histogram(book encode.Codebook, points [][]float64) []float64 {
	counts, distances := make([]float64, book.Centres.Rows), make([]float64, book.Centres.Rows)
	for _, point := range points {
		for k := range distances {
			distances[k] = floats.Distance(point, wide(book.Centres.Row(k)), 2)
		}
		counts[floats.MinIdx(distances)]++
	}
	return counts
}

func fisher(book encode.Codebook, points [][]float64, intra bool) []float64 {
	size := book.Centres.Cols
	gradient, logs := make([]float64, 2*size*book.Centres.Rows), make([]float64, book.Centres.Rows)
	shares := make([]float64, book.Centres.Rows)
	for _, point := range points {
		standard := func(k, l int) float64 {
			return (point[l] - float64(book.Centres.Row(k)[l])) / math.Sqrt(float64(book.Variances.Row(k)[l]))
		}
		for k := range logs {
			logs[k] = math.Log(float64(book.Weights.Data[k]))
			for l := range size {
				logs[k] -= (standard(k, l)*standard(k, l) + math.Log(float64(book.Variances.Row(k)[l]))) / 2
			}
		}
		for k, weight := range wide(book.Weights.Data) {
			posterior := math.Exp(logs[k] - floats.LogSumExp(logs))
			shares[k] += posterior / float64(len(points))
			for l := range size {
				gradient[2*k*size+l] += posterior * standard(k, l) / math.Sqrt(weight)
				gradient[(2*k+1)*size+l] += posterior * (standard(k, l)*standard(k, l) - 1) / math.Sqrt(2*weight)
			}
		}
	}
	for i, g := range gradient {
		gradient[i] = math.Copysign(math.Sqrt(math.Abs(g)), g)
	}
	for part := range slices.Chunk(gradient, 2*size) {
		if intra {
			scaled(part, 2, 1)
		}
	}
	for k, weight := range wide(book.Weights.Data) {
		shares[k] = (math.Sqrt(shares[k]) - math.Sqrt(weight)) / 2
	}
	return scaled(slices.Concat(scaled(gradient, 2, 1), shares), 2, 1)
}

func scaled(v []float64, norm, to float64) []float64 {
	floats.Scale(to/floats.Norm(v, norm), v)
	return v
}

func TestWordsMatchTheFormula(t *testing.T) {
	v, rows := fit(t, layout(), blobs(2000, 20, 1), encode.Options{Kind: encode.Words}), blobs(1000, 20, 2)
	var want []float64
	for i, c := range layout().Channels {
		var part []float64
		for _, points := range byRegion(c, c.Words, v.Codebooks[i], rows) {
			part = append(part, histogram(v.Codebooks[i], points)...)
		}
		want = append(want, scaled(part, 1, cmp.Or(c.Weight, 1))...)
	}
	if got := wide(vector(v, rows)); v.Size() != 8*70+9 || !floats.EqualApprox(got, want, 1e-7) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFisherVectorMatchesTheFormula(t *testing.T) {
	// The channel without a pyramid gets enough rows for its sums to move to float64.
	v, rows := fit(t, layout(), blobs(2000, 20, 1), encode.Options{}), blobs(18_000, 20, 2)
	var want []float64
	for i, c := range layout().Channels {
		var part []float64
		for _, points := range byRegion(c, c.Fisher, v.Codebooks[i], rows) {
			part = append(part, fisher(v.Codebooks[i], points, c.Fisher.Intra)...)
		}
		want = append(want, scaled(part, 2, cmp.Or(c.Weight, 1))...)
	}
	if distance := floats.Distance(wide(vector(v, rows)), scaled(want, 2, 1), 2); !(distance < 0.01) || v.Size() != 8*5*(2*5+1)+4*(2*6+1) {
		t.Errorf("%d values, at a distance of %g from the formula's", v.Size(), distance)
	}
}

func TestAxesAreThePrincipalOnes(t *testing.T) {
	// The rows vary by ±5 along (3, 4, 0, 0)/5, by ±1 along the last axis, and not otherwise.
	var sample matrix.Dense
	for i := range 400 {
		a, b := float32(i%2*2-1), float32(i/2%2*2-1)
		sample.Append([]float32{10 + 3*a, 4 * a, 7, b})
	}
	book := fit(t, encode.Layout{Width: 4, Channels: []encode.Channel{{Size: 4}}}, sample, encode.Options{}).Codebooks[0]
	axes := wide(book.Axes.Data)
	for i := range axes {
		axes[i] = math.Abs(axes[i])
	}
	if !floats.EqualApprox(axes, []float64{0.6, 0.8, 0, 0, 0, 0, 0, 1}, 1e-6) || !slices.Equal(book.Mean.Data, []float32{10, 0, 7, 0}) {
		t.Errorf("mean %v, axes %v", book.Mean.Data, book.Axes.Data)
	}
}
