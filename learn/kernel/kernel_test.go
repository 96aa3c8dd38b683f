package kernel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/matrix"
)

// randomRows returns values from 0 to 1, a third of them zero.
func randomRows(seed uint64, rows, cols int) [][]float32 {
	random, m := rand.New(rand.NewPCG(seed, 0)), matrix.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = max(0, 1.5*random.Float32()-0.5)
	}
	return m.RowViews()
}

// term and definition are Eq. 3's sum, written plainly in float64.
func term(d Distance, a, b float64) float64 {
	switch {
	case d == Linear:
		return a * b
	case d == L1 || a == b:
		return math.Abs(a - b)
	case d == Chi2:
		return (a - b) * (a - b) / (a + b)
	}
	return (a - b) * (a - b)
}

func definition(d Distance, a, b, za, zb [][]float32, i, j int) (sum float64) {
	for l := range a[i] {
		t := term(d, float64(a[i][l]), float64(b[j][l]))
		if za != nil {
			t *= float64(za[i][l])
		}
		if zb != nil {
			t *= float64(zb[j][l])
		}
		sum += t
	}
	return sum
}

func near(got float32, want float64) bool { return math.Abs(float64(got)-want) <= 5e-6*math.Abs(want) }

func TestBlockMatchesTheDefinition(t *testing.T) {
	for _, cols := range []int{0, 1, 4, 17, 513, 2100, 200_000} {
		rows := 5
		if cols > 10_000 {
			rows = 1
		}
		a, b := randomRows(1, rows, cols), randomRows(2, rows+1, cols)
		for _, d := range Distances {
			for _, za := range [][][]float32{nil, randomRows(3, len(a), cols)} {
				for _, zb := range [][][]float32{nil, randomRows(4, len(b), cols)} {
					got := matrix.New(len(a), len(b))
					Block(got, d, a, b, za, zb)
					for at, v := range got.Data {
						if want := definition(d, a, b, za, zb, at/len(b), at%len(b)); !near(v, want) {
							t.Fatalf("%s on %d values: got %v, want %v", d, cols, v, want)
						}
					}
				}
			}
		}
	}
}

func TestTermsMatchTheDefinition(t *testing.T) {
	x, got := randomRows(1, 2, 37), make([]float32, 37)
	for _, d := range Distances {
		Terms(got, d, x[0], x[1])
		for l, v := range got {
			if want := term(d, float64(x[0][l]), float64(x[1][l])); !near(v, want) {
				t.Errorf("%s: got %v, want %v", d, v, want)
			}
		}
	}
}

func TestCloseRowsKeepTheirDistance(t *testing.T) {
	x := [][]float32{slices.Repeat([]float32{1000}, 200), slices.Repeat([]float32{1000}, 200)}
	x[1][77] += 0x1p-10
	whole, _ := Whole(t.Context(), L2, x, nil)
	want := []float32{0, 0x1p-20, 0x1p-20, 0}
	if demanded := read(OnDemand(L2, x, nil), []int{0, 1}, nil); !slices.Equal(whole.Data, want) || !slices.Equal(demanded.Data, want) {
		t.Errorf("got %v and %v, want %v", whole.Data, demanded.Data, want)
	}
}

func TestWeightedSquaresOfCloseRowsKeepTheirDigits(t *testing.T) {
	const rows, cols = 40, 3 * shortestExpanded
	x, z := randomRows(1, rows, cols), randomRows(2, rows, cols)
	for i, row := range x[:30] {
		for l := range row {
			row[l] += float32(i / 5 * i / 5) // from far apart to close, in groups
		}
	}
	x[31], x[33][7], z[33][7] = x[32], 1e18, 0
	all, alone := matrix.New(rows, rows), matrix.New(1, 1)
	Triangle(all, L2, x, z)
	for at, got := range all.Data {
		i, j := at/rows, at%rows
		Block(alone, L2, x[i:i+1], x[j:j+1], z[i:i+1], z[j:j+1])
		if want := definition(L2, x, x, z, z, i, j); got != alone.Data[0] || math.Abs(float64(got)-want) > 2e-5*want {
			t.Fatalf("rows %d and %d: got %v, and %v alone, want %v", i, j, got, alone.Data[0], want)
		}
	}
}

func TestShortcutsKeepTheirDigits(t *testing.T) {
	const rows, cols = 40, shortestFolded + 77
	x := randomRows(1, rows, cols)
	for i, row := range x {
		for l := range row {
			switch {
			case i < 20:
				row[l] += float32(i / 4 * i / 4) // from far apart to close, in groups
			case i < 30:
				row[l] *= float32(math.Pow(4, float64(i-25))) // of unlike lengths
			case l%2 == i%2:
				row[l] = 0 // at right angles
			}
		}
	}
	clear(x[39])
	for l := range x[38] {
		x[38][l] = -x[0][l]
	}
	all, alone := matrix.New(rows, rows), matrix.New(1, 1)
	for _, d := range []Distance{L1, L2, Linear} {
		Triangle(all, d, x, nil)
		for at, got := range all.Data {
			i, j := at/rows, at%rows
			Block(alone, d, x[i:i+1], x[j:j+1], nil, nil)
			if want := definition(d, x, x, nil, nil, i, j); got != alone.Data[0] || math.Abs(float64(got)-want) > 2e-5*math.Abs(want) {
				t.Fatalf("%s of rows %d and %d: got %v, and %v alone, want %v", d, i, j, got, alone.Data[0], want)
			}
		}
	}
}

func TestTilesMeetExactly(t *testing.T) {
	rows := serial(nil, false).height + 19
	x, triangle := randomRows(1, rows, 3), matrix.New(rows, rows)
	Triangle(triangle, Linear, x, nil)
	if whole, err := Whole(t.Context(), Linear, x, nil); err != nil || !slices.Equal(whole.Data, triangle.Data) {
		t.Errorf("Whole and Triangle differ (%v)", err)
	}
	rows = shared.width + 19
	x, triangle = randomRows(1, rows, shortestFolded+7), matrix.New(rows, rows)
	Triangle(triangle, L2, x, nil)
	if whole, err := Whole(t.Context(), L2, x, nil); err != nil || !slices.Equal(whole.Data, triangle.Data) {
		t.Errorf("Whole and Triangle differ on long rows (%v)", err)
	}
}

func TestBlockedAndWholeAgreeExactly(t *testing.T) {
	const cols, size = stretch + 7, 37
	rows := shared.height + 19
	x := randomRows(1, rows, cols)
	for _, d := range Distances {
		for _, z := range [][][]float32{nil, randomRows(2, rows, cols)} {
			whole, err := Whole(t.Context(), d, x, z)
			triangle, square := matrix.New(rows, rows), matrix.New(rows, rows)
			Triangle(triangle, d, x, z)
			Block(square, d, x, x, z, z)
			if err != nil || !slices.Equal(whole.Data, triangle.Data) || !slices.Equal(whole.Data, square.Data) {
				t.Fatalf("%s: Whole, Triangle and Block differ (%v)", d, err)
			}
			order := rand.New(rand.NewPCG(1, 2)).Perm(rows)
			for is := range slices.Chunk(order, size) {
				for js := range slices.Chunk(order, size+2) {
					block := matrix.New(len(is), len(js))
					Block(block, d, matrix.Pick(x, is), matrix.Pick(x, js), matrix.Pick(z, is), matrix.Pick(z, js))
					if !slices.Equal(block.Data, read(Stored(whole), is, js).Data) {
						t.Fatalf("%s: a block differs from the whole", d)
					}
				}
			}
		}
	}
}

func TestWholeStopsOnCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Whole(ctx, L1, randomRows(1, 3, 3), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func read(s Source, rows, cols []int) matrix.Dense {
	m := matrix.New(len(rows), len(cols))
	if cols == nil {
		m = matrix.New(len(rows), s.Len())
	}
	s.Fill(m, rows, cols)
	return m
}

func TestSourcesMatchTheDefinition(t *testing.T) {
	const rows, gamma = 150, 0.01
	outer, inner := rand.New(rand.NewPCG(1, 2)).Perm(rows)[:131], rand.New(rand.NewPCG(3, 4)).Perm(131)[:70]
	kept := matrix.Pick(outer, inner)
	for _, length := range []int{4, shortRow + 1} {
		x := randomRows(1, rows, length)
		for _, d := range Distances {
			for _, z := range [][][]float32{nil, randomRows(2, rows, length)} {
				whole, _ := Whole(t.Context(), d, x, z)
				if !slices.Equal(read(OnDemand(d, x, z), outer, nil).Data, read(Stored(whole), outer, nil).Data) {
					t.Errorf("%s on %d values: the sums on demand differ from the whole", d, length)
				}
				for _, sums := range []Source{Stored(whole), OnDemand(d, x, z)} {
					s, asked := Subset(Values(Subset(sums, outer), d, gamma), inner), []int{69, 0, 3, 3, 8}
					for _, cols := range [][]int{nil, {}, {7, 1, 69}} {
						got, others := read(s, asked, cols), kept
						if cols != nil {
							others = matrix.Pick(kept, cols)
						}
						for at, v := range got.Data {
							want := definition(d, x, x, z, z, kept[asked[at/got.Cols]], others[at%got.Cols])
							if d != Linear {
								want = math.Exp(-gamma * want)
							}
							if !near(v, want) {
								t.Fatalf("%s from %T: got %v, want %v", d, sums, v, want)
							}
						}
					}
				}
			}
		}
	}
}

func TestTypical(t *testing.T) {
	for want, x := range map[float64][][]float32{
		7: {{0}, {0}, {0}, {7}},
		2: {{0}, {1}, {3}},
		1: {{5}, {5}},
	} {
		if got := Typical(OnDemand(L1, x, nil)); got != want {
			t.Errorf("%v: got %v, want %v", x, got, want)
		}
	}
	if got := Typical(OnDemand(L1, nil, nil)); got != 1 {
		t.Errorf("no rows: got %v", got)
	}
}

func BenchmarkTriangle(b *testing.B) {
	const rows, cols = 648, 19456
	x, dst := randomRows(1, rows, cols), matrix.New(rows, rows)
	for _, d := range Distances {
		for _, z := range [][][]float32{nil, randomRows(2, rows, cols)} {
			b.Run(fmt.Sprint(d, "/weighted=", z != nil), func(b *testing.B) {
				for b.Loop() {
					Triangle(dst, d, x, z)
				}
			})
		}
	}
}

func BenchmarkOnDemand(b *testing.B) {
	const rows, batch = 30_000, 32
	for _, cols := range []int{4, 123, shortRow, shortRow + 1} {
		s, dst := Values(OnDemand(L2, randomRows(1, rows, cols), nil), L2, 0.1), matrix.New(batch, rows)
		b.Run(fmt.Sprint(cols), func(b *testing.B) {
			for b.Loop() {
				s.Fill(dst, rand.Perm(batch), nil)
			}
		})
	}
}
