package simd

import "testing"

func TestSparseAgrees(t *testing.T) {
	agree(t, map[string]func(a *arena, n int){
		"Dots": func(a *arena, n int) {
			rows := a.rows(a.IntN(4), n)
			for _, row := range rows {
				Mul(row, row, a.flags(n))
			}
			sparse, _ := SparseRows(rows, 4*n)
			SparseDots(a.floats(len(rows)*PanelWidth), a.floats(n*PanelWidth), sparse)
		},
		"DotsToDistances": func(a *arena, n int) { DotsToDistances(a.coarse(n), a.coarse(n), 5, 1./32) },
	})
}
