package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestProductsAgree(t *testing.T) {
	agree(t, map[string]func(a *arena, n int){
		"Map": func(a *arena, n int) {
			inputs, rows := 1+a.IntN(20), a.IntN(15)
			m, stride := NewMap(a.rows(1+n, inputs), a.floats(1+n)), inputs+a.IntN(3)
			m.Apply(a.floats(rows*m.Width()), a.floats(span(max(rows, 1), inputs, stride)), rows, stride)
		},
		"Ranking": func(a *arena, n int) {
			var r Ranking
			for range 2 {
				r.Add(a.floats((1+n%9)*PanelWidth), a.floats(1+n%9), a.IntN(99))
			}
			copy(a.floats(3*PanelWidth), slices.Concat(r.First[:], r.Second[:], r.Leader[:]))
		},
		"Scatter": func(a *arena, n int) {
			rows := []int{a.IntN(5), a.IntN(5), a.IntN(5)}[:a.IntN(4)]
			Scatter(a.floats(5*n), rows, a.floats(len(rows)), a.floats(n))
		},
		"Collect": func(a *arena, n int) {
			rows := []int32{a.Int32N(5), a.Int32N(5), a.Int32N(5)}[:a.IntN(4)]
			Collect(a.floats(n), a.floats(5*n), rows, a.floats(len(rows)))
		},
		"Leaders": func(a *arena, n int) {
			marks, x := make([]uint64, n/panel), a.floats(n+1)
			x[a.IntN(n+1)] = float32(math.NaN())
			a.floats(1)[0] = Leaders(marks, x, a.Float32())
			for i, bits := 0, a.floats(len(marks)*panel); i < len(bits); i++ {
				bits[i] = float32(marks[i/panel] >> (i % panel) & 1)
			}
		},
	})
}

func TestKnownProduct(t *testing.T) {
	m := NewMap([][]float32{{1, 2}, {3, 4}, {-1, 0}}, []float32{10, 0, 5})
	out, marks := make([]float32, m.Width()), make([]uint64, 1)
	m.Apply(out, []float32{1, 1}, 1, 2)
	if best := Leaders(marks, out, 6); !slices.Equal(out[:3], []float32{13, 7, 4}) || best != 13 || marks[0] != 0b011 {
		t.Errorf("outputs %v, best %v, marks %b", out[:3], best, marks)
	}
}

func BenchmarkMap(b *testing.B) {
	const rows, inputs, outputs = 96, 96, 256
	a := &arena{Rand: rand.New(rand.NewPCG(1, 1))}
	m := NewMap(a.rows(outputs, inputs), a.floats(outputs))
	dst, src := make([]float32, rows*outputs), a.floats(rows*inputs)
	for set := range best() + 1 {
		b.Run(fmt.Sprint(names[set]), func(b *testing.B) {
			using(set, func() {
				for b.Loop() {
					m.Apply(dst, src, rows, inputs)
				}
			})
			b.ReportMetric(2*rows*inputs*outputs*float64(b.N)/float64(b.Elapsed()), "GFLOPS")
		})
	}
}
