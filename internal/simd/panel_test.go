package simd

import (
	"math/rand/v2"
	"testing"
)

var everySum = map[string]Sum{
	"l1": L1.Plain(), "chi2": Chi2.Plain(), "l2": L2.Plain(), "product": Product.Plain(),
	"weighted l1": L1.Weighted(), "weighted chi2": Chi2.Weighted(), "weighted l2": L2.Weighted(), "expanded": Expanded(), "folded": Folded(), "least": Least(),
}

func TestPanelsAgree(t *testing.T) {
	calls := map[string]func(a *arena, n int){
		"Transpose": func(a *arena, n int) {
			rows, from, n := 1+a.IntN(40), a.IntN(5), 1+n%50
			stride := rows + a.IntN(3)
			Transpose(a.floats(span(n, rows, stride)), stride, a.rows(rows, from+n), from, n)
		},
	}
	values := (&arena{Rand: rand.New(rand.NewPCG(1, 1))}).unsignedRows(1, 3*PlaneSize*PanelWidth)[0]
	for name, sum := range everySum {
		calls[name] = func(a *arena, n int) {
			rows, cols, n := 1+a.IntN(14), min(n%80, PanelWidth), 1+a.IntN(20)
			stride, length := cols+a.IntN(5), span(sum.planes, n, PlaneSize)
			sum.Panel(a.floats(span(rows, cols, stride)), stride, a.unsignedRows(rows, length), values[:length*PanelWidth], n, cols, a.IntN(2) == 0)
		}
	}
	agree(t, calls)
}

func TestAPairDoesNotDependOnItsPlaceInAPanel(t *testing.T) {
	const count, n, length = PanelWidth, 43, 3 * PlaneSize
	rows := (&arena{Rand: rand.New(rand.NewPCG(1, 1))}).unsignedRows(count, length)
	all, alone, panel := make([]float32, count*count), make([]float32, 1), make([]float32, (length+1)*PanelWidth)
	Transpose(panel, PanelWidth, rows, 0, length)
	for set := range best() + 1 {
		using(set, func() {
			for name, sum := range everySum {
				sum.Panel(all, count, rows, panel, n, count, false)
				for at, got := range all {
					i, j := at/count, at%count
					if sum.Panel(alone, 1, rows[j:j+1], panel[i:], n, 1, false); got != alone[0] {
						t.Fatalf("%s, %s: rows %d and %d give %v together, and %v alone and swapped", names[set], name, i, j, got, alone[0])
					}
				}
			}
		})
	}
}

func TestSpinDoesWhatItCounts(t *testing.T) {
	for set := range best() + 1 {
		using(set, func() {
			if got, want := Spin(1000), float64(2*1000*spinSums*lanes[set]); got != want {
				t.Errorf("%s: %v operations, want %v", names[set], got, want)
			}
		})
	}
}
