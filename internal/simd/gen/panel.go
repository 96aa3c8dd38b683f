package main

import "github.com/mmcloughlin/avo/operand"

func init() {
	l1, chi2, l2 := distance{"l1", l1Term}, distance{"chi2", chi2Term}, distance{"l2", l2Term}
	topic("panel", transpose, prefetch, least,
		distance{"product", productTerm}.plain(1), l1.plain(4), chi2.plain(4), l2.plain(2),
		l1.weighted(5), chi2.weighted(5), l2.weighted(4),
		threePlanes("expandedPanel", func(s *isa, p, q vector, y [3]vector) (a, b vector) { return s.sub(p, y[0]), s.sub(q, y[1]) }),
		threePlanes("foldedPanel", func(s *isa, p, q vector, y [3]vector) (a, b vector) { return s.sub(p, y[1]), s.sub(y[0], q) }))
}

// These are as in ../panel.go, whose tests fail if they differ.
const (
	panelWidth = 64
	planeSize  = 256
)

// mostRows is the height of a tile whose sums fill three quarters of the registers.
const mostRows = 6

// A phase adds a term, or part of one, to a tile's sums. It holds some planes of the panel in registers, and add takes
// one row at a time: x loads the row's value in a plane, and ys has the panel's vectors, each indexed by plane.
type phase struct {
	planes []int
	add    func(sums []vector, x func(plane int) vector, ys [][3]vector)
}

// plain returns the loop that sums the term, which needs some spare registers.
func (d distance) plain(spare int) func(*isa) {
	return func(s *isa) {
		panelLoop(s, d.name+"Panel", spare, func() []phase {
			// Multiplying by one moves work from the adders, which the subtractions keep busy, to the multipliers.
			term, one := d.term(s), s.one()
			return []phase{{[]int{0}, func(sums []vector, x func(int) vector, ys [][3]vector) {
				value := x(0)
				for k, y := range ys {
					p, q := term(value, y[0])
					if q == nil {
						q = one
					}
					s.fma(sums[k], p, q)
				}
			}}}
		})
	}
}

func (d distance) weighted(spare int) func(*isa) {
	return func(s *isa) {
		panelLoop(s, d.name+"WeightedPanel", spare, func() []phase {
			term := d.value(s)
			return []phase{{[]int{0, 1}, func(sums []vector, x func(int) vector, ys [][3]vector) {
				value, weight := x(0), x(1)
				for k, y := range ys {
					s.fma(sums[k], term(value, y[0]), s.mul(weight, y[1]))
				}
			}}}
		})
	}
}

func least(s *isa) {
	panelLoop(s, "leastPanel", 3, func() []phase {
		one := s.one() // as in plain, since the adders also compare
		return []phase{{[]int{0}, func(sums []vector, x func(int) vector, ys [][3]vector) {
			value := x(0)
			for k, y := range ys {
				s.fma(sums[k], s.min(value, y[0]), one)
			}
		}}}
	})
}

// threePlanes returns a loop that sums the product of the third planes, and that of two differences among the others.
func threePlanes(name string, differences func(s *isa, p, q vector, y [3]vector) (a, b vector)) func(*isa) {
	return func(s *isa) {
		third := func(sums []vector, x func(int) vector, ys [][3]vector) {
			r := x(2)
			for k, y := range ys {
				s.fma(sums[k], r, y[2])
			}
		}
		others := func(sums []vector, x func(int) vector, ys [][3]vector) {
			p, q := x(0), x(1)
			for k, y := range ys {
				a, b := differences(s, p, q, y)
				s.fma(sums[k], a, b)
			}
		}
		panelLoop(s, name, 4, func() []phase {
			if !s.wide() { // two phases leave room for a taller tile
				return []phase{{[]int{0, 1}, others}, {[]int{2}, third}}
			}
			// One keeps the adders busy throughout.
			return []phase{{[]int{0, 1, 2}, func(sums []vector, x func(int) vector, ys [][3]vector) {
				third(sums, x, ys)
				others(sums, x, ys)
			}}}
		})
	}
}

// panelLoop compares a few rows at a time with a panel, whose rows lie one to a lane, so that no sum crosses lanes.
// Tiles are as large as the registers allow. What is left over is done by tiles of one row, or of one vector.
func panelLoop(s *isa, name string, spare int, prepare func() []phase) {
	s.begin(name, "func(dst []float32, stride int, a [][]float32, panel []float32, n, cols, add int)")
	phases, across, i := prepare(), s.tileSide(), s.counter()
	free := s.registers - spare - len(phases[0].planes)*across
	if s.neon() {
		free-- // the translator's own
	}
	for _, rows := range []int{min(mostRows, free/across), 1} {
		s.steps(i, s.length("a"), rows, func() {
			j, top, done := s.counter(), s.label(), s.label()
			s.steps(j, s.number("cols"), across*s.lanes, func() { panelTile(s, phases, i, j, rows, across) })
			s.Label(top)
			s.CMPQ(s.number("cols"), j)
			s.JLE(operand.LabelRef(done))
			panelTile(s, phases, i, j, rows, 1)
			s.ADDQ(operand.U8(s.lanes), j)
			s.JMP(operand.LabelRef(top))
			s.Label(done)
		})
	}
	s.end()
}

// panelTile sums for some rows from i, and some vectors of columns from j.
func panelTile(s *isa, phases []phase, i, j integer, rows, across int) {
	a, headers := make([]integer, rows), s.GP64()
	s.IMUL3Q(operand.U8(sliceBytes), i, headers)
	s.ADDQ(s.base("a"), headers)
	for r := range a {
		a[r] = s.GP64()
		s.MOVQ(operand.Mem{Base: headers, Disp: r * sliceBytes}, a[r])
	}
	sums, panel, l := s.zeros(rows*across), s.base("panel"), s.counter()
	s.advance(panel, j)
	s.repeat(s.number("n"), func() {
		for _, p := range phases {
			ys := make([][3]vector, across)
			for k := range ys {
				for _, plane := range p.planes {
					ys[k][plane] = s.unary(s.VMOVUPS, operand.Mem{Base: panel, Disp: 4 * (plane*planeSize*panelWidth + k*s.lanes)})
				}
			}
			for r := range a {
				p.add(sums[r*across:], func(plane int) vector {
					return s.broadcast(operand.Mem{Base: a[r], Index: l, Scale: 4, Disp: 4 * plane * planeSize})
				}, ys)
			}
		}
		s.ADDQ(operand.U32(4*panelWidth), panel)
		s.INCQ(l)
	})
	storePanelTile(s, sums, i, j, across)
}

func storePanelTile(s *isa, sums []vector, i, j integer, across int) {
	c, stride := chunk{s: s, index: j}, s.number("stride")
	if across == 1 {
		left, most := s.number("cols"), s.GP64()
		s.SUBQ(j, left)
		s.MOVQ(operand.U32(s.lanes), most)
		s.CMPQ(left, most)
		s.CMOVQGT(most, left)
		c.mask = s.firstLanes(left)
	}
	each := func(do func(c chunk, dst integer, sum vector)) {
		dst, skipped := s.base("dst"), s.copyOf(i)
		s.IMULQ(stride, skipped)
		s.advance(dst, skipped)
		for at, sum := range sums {
			if c.nth = at % across; c.nth == 0 && at > 0 {
				s.advance(dst, stride)
			}
			do(c, dst, sum)
		}
	}
	store := s.label()
	s.CMPQ(s.number("add"), operand.U8(0))
	s.JE(operand.LabelRef(store))
	each(func(c chunk, dst integer, sum vector) { s.VADDPS(c.load(dst), sum, sum) })
	s.Label(store)
	each(chunk.store)
}

// transpose takes as many rows as there are lanes, a square at a time. Loads put four values of
// every fourth row side by side, which leaves a 4×4 transposition within each group of four lanes.
func transpose(s *isa) {
	s.begin("transposeLanes", "func(dst []float32, stride int, rows [][]float32, from, to int)")
	dst, stride, headers, l := s.base("dst"), s.number("stride"), s.base("rows"), s.number("from")
	s.steps(l, s.number("to"), s.lanes, func() {
		squares := make([][4]vector, s.lanes/4)
		for r := range s.lanes {
			row := s.GP64()
			s.MOVQ(operand.Mem{Base: headers, Disp: r * sliceBytes}, row)
			for k := range squares {
				four, v := operand.Mem{Base: row, Index: l, Scale: 4, Disp: 16 * k}, &squares[k][r%4]
				switch {
				case s.neon():
					*v = s.unary(s.VMOVUPS, four)
				case r < 4 && s.wide():
					*v = s.unary(s.VBROADCASTF32X4, four)
				case r < 4:
					*v = s.vec()
					s.VBROADCASTF128(four, *v)
				case s.wide():
					s.VINSERTF32X4(operand.U8(r/4), four, *v, *v)
				default:
					s.VINSERTF128(operand.U8(1), four, *v, *v)
				}
			}
		}
		for _, v := range squares {
			for _, unpack := range []func(...operand.Op){s.VUNPCKLPS, s.VUNPCKHPS} {
				a, b := s.binary(unpack, v[0], v[1]), s.binary(unpack, v[2], v[3])
				for _, pair := range []func(...operand.Op){s.VUNPCKLPD, s.VUNPCKHPD} {
					s.VMOVUPS(s.binary(pair, a, b), operand.Mem{Base: dst})
					s.advance(dst, stride)
				}
			}
		}
	})
	s.end()
}

// cacheLine is how many float32s the processor fetches at once.
const cacheLine = 16

func prefetch(s *isa) {
	s.begin("prefetch", "func(x []float32)")
	x, i := s.base("x"), s.counter()
	s.while(i, "x", cacheLine, func() { s.PREFETCHT1(operand.Mem{Base: x, Index: i, Scale: 4}) })
	s.end()
}
