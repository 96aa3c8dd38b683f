package simd

import (
	"fmt"
	"math"
	"testing"
)

func (a *arena) unsignedRows(count, n int) [][]float32 {
	rows := a.rows(count, n)
	for _, row := range rows {
		for i, v := range row {
			row[i] = max(v, 0)
		}
	}
	return rows
}

func TestDistancesAgree(t *testing.T) {
	calls := map[string]func(a *arena, n int){
		"Exp": func(a *arena, n int) { Exp(a.floats(n), a.scaled(n, 50), -2) },
	}
	for term := range Product + 1 {
		calls[fmt.Sprint("Each ", term)] = func(a *arena, n int) {
			rows := a.unsignedRows(2, n)
			term.Each(a.floats(n), rows[0], rows[1])
		}
	}
	agree(t, calls)
}

func TestExpIsAccurateAndNeverDenormal(t *testing.T) {
	inf := float32(math.Inf(1))
	x := []float32{0, -inf, inf, float32(math.NaN())}
	for v := float32(-100); v < 88.7; v += 0.003 {
		x = append(x, v)
	}
	got := make([]float32, len(x))
	for set := range best() + 1 {
		using(set, func() { Exp(got, x, 1) })
		if got[0] != 1 || got[1] != 0 || got[2] != inf || !math.IsNaN(float64(got[3])) {
			t.Errorf("%s: exp of %v is %v", names[set], x[:4], got[:4])
		}
		for i := 4; i < len(x); i++ {
			want := math.Exp(float64(x[i]))
			flushed := got[i] == 0 && want < 2*smallestNormal
			if !flushed && (got[i] < smallestNormal || math.Abs(float64(got[i])/want-1) > 3e-7) {
				t.Fatalf("%s: exp(%v) = %v, want %v", names[set], x[i], got[i], want)
			}
		}
	}
}
