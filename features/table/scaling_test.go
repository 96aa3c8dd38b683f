package table

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestScalingOfOneColumn(t *testing.T) {
	rare := make([]float32, 5*maxSample)
	rare[1] = 4
	for _, c := range []struct {
		name          string
		values        []float32
		keepSign      bool
		shift, factor float32
	}{
		{"constant", []float32{7, 7}, false, 7, 0},
		{"mostly 0", []float32{0, 0, 0, 1}, false, 0, 1},
		{"mostly 1", []float32{1, 1, 1, 0}, false, 0, 1},
		{"one value in many rows", rare, false, 0, 0.25},
		{"wild", []float32{0, 2, 4, 6, 1e30}, false, 0, 0.25},
		{"signed", []float32{-3, -1, 1}, false, -1, 0.5},
		{"huge offset", []float32{1e7, 1e7 + 2, 1e7 + 4}, false, 1e7 + 2, 0.5},
		{"huge offset for chi2", []float32{1e7, 1e7 + 2, 1e7 + 4}, true, 0, 0.5},
		{"tiny", []float32{0, math.SmallestNonzeroFloat32}, false, 0, math.MaxFloat32},
	} {
		s := FitScaling(slices.Collect(slices.Chunk(c.values, 1)), c.keepSign)
		if s.Shift[0] != c.shift || s.Factor[0] != c.factor {
			t.Errorf("%s: got %v, want shift %v and factor %v", c.name, s, c.shift, c.factor)
		}
	}
}

func TestApplyClamps(t *testing.T) {
	row := []float32{5, math.MaxFloat32, -math.MaxFloat32}
	FitScaling(nil, false).Apply(row)
	Scaling{Shift: []float32{1, -math.MaxFloat32, 0}, Factor: []float32{0.5, 0, 9}}.Apply(row)
	if want := []float32{2, 0, -maxScaled}; !slices.Equal(row, want) {
		t.Errorf("got %v, want %v", row, want)
	}
}

func TestScalingFindsEachColumnsSpread(t *testing.T) {
	const columns, normalSpread = 37, 1.15 // Three quarters of normal values lie within 1.15σ.
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([][]float32, 2*maxSample)
	for i := range rows {
		for j := range columns {
			rows[i] = append(rows[i], float32(math.Ldexp(random.NormFloat64(), j)))
		}
	}
	for j, factor := range FitScaling(rows, false).Factor {
		if got := math.Ldexp(float64(factor), j) * normalSpread; math.Abs(got-1) > 0.1 {
			t.Errorf("column %d has a spread of %v after scaling", j, got)
		}
	}
}

func TestNthAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for size := 1; size < 300; size++ {
		values := make([]float64, size)
		for i := range values {
			values[i] = float64(random.IntN(1 + size%17))
		}
		n := random.IntN(size)
		if want, got := slices.Sorted(slices.Values(values))[n], nth(values, n); got != want {
			t.Fatalf("value %d of %d: got %v, want %v", n, size, got, want)
		}
	}
}
