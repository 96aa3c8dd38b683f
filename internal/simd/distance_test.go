package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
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
		calls[fmt.Sprint("Block ", term)] = func(a *arena, n int) {
			rows, cols := a.IntN(15), a.IntN(7)
			term.Block(a.floats(rows*cols), a.unsignedRows(rows, n), a.unsignedRows(cols, n), n)
		}
		calls[fmt.Sprint("Weighted ", term)] = func(a *arena, n int) {
			rows, cols, size := a.IntN(6), a.IntN(6), WeightOffset+n
			term.Weighted(a.floats(rows*cols), a.unsignedRows(rows, size), a.unsignedRows(cols, size), n)
		}
		calls[fmt.Sprint("Panel ", term)] = func(a *arena, n int) {
			rows, stride, n := 1+a.IntN(9), PanelWidth+a.IntN(5), 1+n%20
			panel := a.unsignedRows(1, n*PanelWidth)[0]
			term.Panel(a.floats(span(rows, PanelWidth, stride)), stride, a.unsignedRows(rows, n), panel, n)
		}
	}
	agree(t, calls)
}

func TestAPairDoesNotDependOnItsPlaceInABlock(t *testing.T) {
	const count, n = 29, 43 // enough for tiles of every height, and an overhang each way
	rows := (&arena{Rand: rand.New(rand.NewPCG(1, 1))}).unsignedRows(count, n)
	all, alone := make([]float32, count*count), make([]float32, 1)
	for set := range best() + 1 {
		using(set, func() {
			for term := range Product + 1 {
				term.Block(all, rows, rows, n)
				for at, got := range all {
					i, j := at/count, at%count
					if term.Block(alone, rows[j:j+1], rows[i:i+1], n); got != alone[0] {
						t.Fatalf("%s, term %d: rows %d and %d give %v in a block, and %v alone and swapped", names[set], term, i, j, got, alone[0])
					}
				}
			}
		})
	}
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
