package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/matrix"
)

func mostlyZeros(rows, cols int) [][]float32 {
	random, m := rand.New(rand.NewPCG(1, 2)), matrix.New(rows, cols)
	for range len(m.Data) / 20 {
		m.Data[random.IntN(len(m.Data))] = float32(random.NormFloat64())
	}
	return m.RowViews()
}

func TestSparseSumsAreThoseOfBlock(t *testing.T) {
	x := mostlyZeros(150, 301)
	clear(x[3])
	copy(x[70], x[4])
	all, some := make([]int, len(x)), []int{149, 4, 70, 3}
	for i := range all {
		all[i] = i
	}
	for _, d := range []Distance{L2, Linear} {
		s, is := OnDemand(d, x, nil).(*Sparse)
		if !is {
			t.Fatal("the rows are not taken for sparse")
		}
		got, want, part := matrix.New(len(x), len(x)), matrix.New(len(x), len(x)), matrix.New(len(some), len(some))
		s.Fill(got, all, nil)
		Triangle(want, d, x, nil)
		for at, v := range got.Data {
			if w := want.Data[at]; math.Abs(float64(v-w)) > 1e-4 || v != got.Row(at % len(x))[at/len(x)] || d == L2 && (v == 0) != (w == 0) {
				t.Fatalf("%s: pair %d has %v, want %v", d, at, v, w)
			}
		}
		if s.Fill(part, some, all[63:67]); !slices.Equal(part.Row(1), got.Row(4)[63:67]) {
			t.Errorf("%s: a range of columns differs", d)
		}
		Subset(s, some).Fill(part, all[:len(some)], nil)
		for k, i := range some {
			if !slices.Equal(part.Row(k), matrix.Pick(got.Row(i), some)) {
				t.Errorf("%s: row %d differs in a subset", d, i)
			}
		}
	}
}

func TestSparseRefusesWhatItWouldGetWrong(t *testing.T) {
	offset, wild := mostlyZeros(50, 200), mostlyZeros(50, 200)
	for _, row := range offset {
		row[0] = 2020
	}
	wild[7][7] = 1e6
	if NewSparse(L2, offset) != nil || NewSparse(L2, wild) != nil || NewSparse(L1, mostlyZeros(50, 200)) != nil {
		t.Error("rows that are long for their distances, or another distance, were taken")
	}
	sums := matrix.New(1, 50)
	NewSparse(L2, mostlyZeros(50, 200)).Block(sums, [][]float32{slices.Repeat([]float32{math.MaxFloat32}, 200)}, 0, 50)
	if !(slices.Min(sums.Data) >= math.MaxFloat32) {
		t.Errorf("a huge query is at %v", sums.Data)
	}
}

// One large column with many levels makes few pairs close, and those lose every digit to the dot products.
func TestSparseKeepsTheDigitsOfClosePairs(t *testing.T) {
	x := mostlyZeros(120, 200)
	for i, row := range x {
		row[0] = 3000 * float32(i%5-2)
	}
	s := NewSparse(L2, x)
	if s == nil {
		t.Fatal("the rows are not taken for sparse")
	}
	got, want := matrix.New(len(x), len(x)), matrix.New(len(x), len(x))
	s.Block(got, x, 0, len(x))
	Triangle(want, L2, x, nil)
	for at, v := range got.Data {
		if w := want.Data[at]; math.Abs(float64(v-w)) > 1e-5*float64(w) {
			t.Fatalf("pair %d has %v, want %v", at, v, w)
		}
	}
}
