package encode_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/features/encode"
	"example.com/kinema/learn/matrix"
)

func Example() {
	layout := encode.Layout{Width: 1, Channels: []encode.Channel{{Name: "grey", Size: 1}}}
	sample := matrix.Dense{Rows: 10, Cols: 1, Data: []float32{1, 2, 1, 2, 1, 8, 9, 8, 9, 8}}
	vocabulary, _ := encode.Fit(context.Background(), layout, sample, encode.Options{Kind: encode.Words, Size: 2})

	encoder := vocabulary.NewEncoder()
	encoder.Add(matrix.Dense{Rows: 4, Cols: 1, Data: []float32{0, 3, 2, 10}})
	fmt.Printf("%.1f %.2f\n", vocabulary.Codebooks[0].Centres.Data, encoder.Vector())
	// Output: [1.4 8.4] [0.75 0.25]
}

var kinds = []encode.Kind{encode.Words, encode.Fisher}

// layout uses every setting. Its rows hold x, y, a kind of 0 or 1, and 17 values.
func layout() encode.Layout {
	pyramid := []encode.Grid{{Across: 1, Down: 1}, {Across: 2, Down: 2}, {Across: 1, Down: 3}}
	return encode.Layout{Width: 20, X: 0, Y: 1, Channels: []encode.Channel{
		{Name: "a", Offset: 3, Size: 10, Words: encode.Plan{Size: 70, Pyramid: pyramid}, Fisher: encode.Plan{Size: 5, Pyramid: pyramid}},
		{
			Name: "b", Offset: 13, Size: 7, Weight: 0.5, Only: &encode.Match{Column: 2, Value: 1},
			Words:  encode.Plan{Size: 9, Dimensions: 3, Extra: []int{0}},
			Fisher: encode.Plan{Size: 4, Extra: []int{1, 0}, ExtraWeight: 2, Intra: true},
		},
	}}
}

// blobs returns rows from a few overlapping clusters.
func blobs(n, width int, seed uint64) matrix.Dense {
	random, rows := rand.New(rand.NewPCG(seed, 1)), matrix.New(n, width)
	for _, row := range rows.RowViews() {
		blob := float64(random.IntN(6))
		for l := range row {
			row[l] = float32(2 + math.Sin(blob*float64(l)) + 0.6*random.NormFloat64())
		}
		row[0], row[1], row[2] = random.Float32(), random.Float32(), float32(random.IntN(2))
	}
	return rows
}

func fit(t testing.TB, l encode.Layout, sample matrix.Dense, o encode.Options) *encode.Vocabulary {
	t.Helper()
	v, err := encode.Fit(t.Context(), l, sample, o)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func vector(v *encode.Vocabulary, batches ...matrix.Dense) []float32 {
	e := v.NewEncoder()
	for _, rows := range batches {
		e.Add(rows)
	}
	return e.Vector()
}

func cut(rows matrix.Dense, random *rand.Rand) (batches []matrix.Dense) {
	for from := 0; from < rows.Rows; {
		to := min(rows.Rows, from+random.IntN(250))
		batches, from = append(batches, rows.Slice(from, to)), to
	}
	return batches
}

func TestBatchingDoesNotMatter(t *testing.T) {
	rows, random := blobs(20_000, 20, 2), rand.New(rand.NewPCG(3, 3))
	for _, kind := range kinds {
		v := fit(t, layout(), rows.Slice(0, 1000), encode.Options{Kind: kind})
		e := v.NewEncoder()
		for i, batch := range cut(rows, random) {
			if e.Add(batch); i == 3 {
				e.Vector()
			}
		}
		if !slices.Equal(e.Vector(), vector(v, rows)) {
			t.Errorf("%s: the vectors differ", kind)
		}
	}
}

func TestRowsThatAreNotFiniteArePassedOver(t *testing.T) {
	rows := blobs(500, 20, 2)
	for _, kind := range kinds {
		v := fit(t, layout(), rows, encode.Options{Kind: kind})
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			row := matrix.Dense{Rows: 1, Cols: 20, Data: slices.Repeat([]float32{float32(bad)}, 20)}
			if !slices.Equal(vector(v, rows, row), vector(v, rows)) {
				t.Errorf("%s: a row of %v changed the vector", kind, bad)
			}
		}
	}
}

func TestSamplerIsEvenAndIgnoresBatching(t *testing.T) {
	const n, kept, trials = 1000, 100, 200
	rows, random := matrix.New(n, 1), rand.New(rand.NewPCG(1, 1))
	for i := range rows.Data {
		rows.Data[i] = float32(i)
	}
	var tenths [10]int
	for seed := range uint64(trials) {
		whole, pieces := encode.NewSampler(1, kept, seed), encode.NewSampler(1, kept, seed)
		whole.Add(rows)
		for _, batch := range cut(rows, random) {
			pieces.Add(batch)
		}
		if whole.Rows().Rows != kept || !slices.Equal(whole.Rows().Data, pieces.Rows().Data) {
			t.Fatalf("seed %d: samples %v and %v", seed, whole.Rows(), pieces.Rows())
		}
		for _, v := range whole.Rows().Data {
			tenths[int(v)*10/n]++
		}
	}
	// 2,000 are expected, with a deviation of 40.
	if slices.Min(tenths[:]) < 1850 || slices.Max(tenths[:]) > 2150 {
		t.Errorf("rows kept from each tenth of the stream: %v", tenths)
	}
}

// trackLayout has the channels of dense trajectories.
func trackLayout() encode.Layout {
	l := encode.Layout{Width: 3}
	for _, size := range []int{30, 96, 108, 96, 96} {
		l.Channels, l.Width = append(l.Channels, encode.Channel{Offset: l.Width, Size: size}), l.Width+size
	}
	return l
}

func BenchmarkFit(b *testing.B) {
	sample := blobs(100_000, trackLayout().Width, 1)
	for _, kind := range kinds {
		b.Run(string(kind), func(b *testing.B) {
			for b.Loop() {
				fit(b, trackLayout(), sample, encode.Options{Kind: kind})
			}
		})
	}
}

func BenchmarkEncode300Rows(b *testing.B) {
	sample := blobs(20_300, trackLayout().Width, 1)
	for _, kind := range kinds {
		b.Run(string(kind), func(b *testing.B) {
			e := fit(b, trackLayout(), sample.Slice(300, sample.Rows), encode.Options{Kind: kind}).NewEncoder()
			for b.Loop() {
				e.Add(sample.Slice(0, 300))
			}
		})
	}
}
