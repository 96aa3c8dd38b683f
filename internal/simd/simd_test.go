package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// arena hands out random slices, each between guard values that no loop may change or use.
type arena struct {
	*rand.Rand
	blocks [][]float32
}

const guard = 20

func (a *arena) floats(n int) []float32 {
	block := make([]float32, n+2*guard)
	for i := range block {
		block[i] = float32(math.NaN())
	}
	s := block[guard : guard+n : guard+n]
	for i := range s {
		s[i] = 2*a.Float32() - 1
	}
	a.blocks = append(a.blocks, block)
	return s
}

func (a *arena) scaled(n int, by float32) []float32 {
	s := a.floats(n)
	affineGo(s, by, s, 0)
	return s
}

func (a *arena) rows(count, n int) [][]float32 {
	rows := make([][]float32, count)
	for i := range rows {
		rows[i] = a.floats(n)
	}
	return rows
}

// calls exercises each function on n elements. What it leaves in the arena is its result.
var calls = map[string]func(a *arena, n int){
	"Dot":    func(a *arena, n int) { a.floats(1)[0] = Dot(a.floats(n), a.floats(n)) },
	"Axpy":   func(a *arena, n int) { Axpy(a.floats(n), 0.7, a.floats(n)) },
	"Affine": func(a *arena, n int) { Affine(a.floats(n), 0.7, a.floats(n), -0.2) },
	"Mul":    func(a *arena, n int) { Mul(a.floats(n), a.floats(n), a.floats(n)) },
	"MulAdd": func(a *arena, n int) { MulAdd(a.floats(n), a.floats(n), a.floats(n)) },
	"Widen": func(a *arena, n int) {
		src := make([]uint8, n)
		for i := range src {
			src[i] = uint8(a.Uint32())
		}
		Widen(a.floats(n), src)
	},
	"Filter": func(a *arena, n int) {
		taps, stride := 1+a.IntN(9), a.IntN(40)
		Filter(a.floats(n), a.floats(n+(taps-1)*stride), stride, a.floats(taps))
	},
	"Picks": func(a *arena, n int) {
		first, taps, rows, step := make([]int32, n+1), 1+a.IntN(5), 1+a.IntN(3), 3*a.Float64()
		for i := range first {
			first[i] = int32(2.5 + step*float64(i))
		}
		var p Picks
		p.Set(first, a.floats(taps*len(first)))
		stride := p.end + a.IntN(9)
		p.Apply(a.floats(rows*len(first)), a.floats(span(rows, p.end+PickSlack, stride)), rows, stride)
	},
	"Warp": func(a *arena, n int) {
		w, h := 2+a.IntN(n+3), 2+a.IntN(9)
		u, v := a.scaled(n, 6), a.scaled(n, 6)
		if n > 3 {
			u[1], v[2], u[3] = float32(math.NaN()), float32(math.Inf(1)), -1e30
		}
		Warp(a.floats(n), a.floats(w*h), w, h, a.IntN(h), u, v)
	},
	"Solve2": func(a *arena, n int) { Solve2(a.floats(n), a.floats(n), a.floats(n), a.floats(n), a.floats(n), 3) },
	"Rectify": func(a *arena, n int) {
		Rectify(a.floats(n), a.floats(n), a.floats(n), a.floats(n), a.floats(n), a.floats(n), 0.5)
	},
	"WindowDot": func(a *arena, n int) {
		rows, stride := 1+a.IntN(5), n+a.IntN(9)
		a.floats(1)[0] = WindowDot(a.floats(rows*n), a.floats(span(rows, n, stride)), rows, n, stride)
	},
	"WindowAxpy": func(a *arena, n int) {
		rows, stride := 1+a.IntN(5), n+a.IntN(9)
		WindowAxpy(a.floats(rows*n), 0.7, a.floats(span(rows, n, stride)), rows, n, stride)
	},
	"MaxPlus": func(a *arena, n int) {
		rows := 1 + a.IntN(12)
		MaxPlus(a.floats(n), a.floats(rows), a.floats(rows*n))
	},
	"DotBlock": func(a *arena, n int) {
		rows, cols := a.IntN(11), a.IntN(11)
		DotBlock(a.floats(rows*cols), a.rows(rows, n), a.rows(cols, n), n)
	},
}

func using(set int, f func()) {
	defer func(before int) { active = before }(active)
	active = set
	f()
}

func TestEveryInstructionSetAgrees(t *testing.T) { agree(t, calls) }

// agree runs each call on every instruction set, at every length up to 300.
func agree(t *testing.T, calls map[string]func(a *arena, n int)) {
	t.Helper()
	if best() == portable {
		t.Skip("only the plain Go loops run here")
	}
	for name, call := range calls {
		for n := range 300 {
			results := make([][]float32, best()+1)
			for set := range results {
				a := &arena{Rand: rand.New(rand.NewPCG(1, uint64(n)))}
				using(set, func() { call(a, n) })
				results[set] = slices.Concat(a.blocks...)
			}
			for set := range results {
				next := (set + 1) % len(results)
				if !slices.EqualFunc(results[set], results[next], near) {
					t.Fatalf("%s on %d elements: %s and %s differ", name, n, names[set], names[next])
				}
			}
		}
	}
}

func near(a, b float32) bool {
	x, y := float64(a), float64(b)
	return a == b || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= 5e-5*(1+math.Abs(x))
}

func TestKnownValues(t *testing.T) {
	for set := range best() + 1 {
		using(set, func() {
			check := func(name string, got []float32, want ...float32) {
				if !slices.EqualFunc(got, want, near) {
					t.Errorf("%s %s = %v, want %v", names[set], name, got, want)
				}
			}
			out := make([]float32, 2)
			check("Dot", []float32{Dot([]float32{1, 2, 3}, []float32{4, 5, 6})}, 32)
			Filter(out, []float32{1, 2, 3, 4}, 2, []float32{10, 1})
			check("Filter", out, 13, 24)
			Warp(out, []float32{0, 10, 20, 30}, 2, 2, 0, []float32{0.5, 7}, []float32{0.25, -3})
			check("Warp", out, 10, 10)
			MaxPlus(out, []float32{1, 2}, []float32{5, 0, 1, 1})
			check("MaxPlus", out, 16, 13)
			p, q := []float32{5}, []float32{9}
			Solve2(p, q, []float32{2}, []float32{1}, []float32{3}, 1)
			check("Solve2", append(p, q...), 1, 2)
			four := make([]float32, 4)
			Rectify(four[:1], four[1:2], four[2:3], four[3:], []float32{3}, []float32{-4}, 5)
			check("Rectify", four, 0.3, 0, 0, 0.4)
		})
	}
}

func TestShortOperandPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("Axpy read past the end of x")
		}
	}()
	Axpy(make([]float32, 9), 1, make([]float32, 8, 16))
}
