package main

import "github.com/mmcloughlin/avo/operand"

func init() { topic("trajectory", directions, rootShares) }

// octants is the bins of a histogram, which fill one 256-bit register, or two of NEON's.
const octants = 8

// narrow makes the helpers use registers of at most 256 bits until the function that it returns is called.
func (s *isa) narrow() (restore func()) {
	lanes := s.lanes
	s.lanes = min(lanes, octants)
	return func() { s.lanes = lanes }
}

// element addresses array[index+n].
func element(array, index integer, n int) operand.Mem {
	return operand.Mem{Base: array, Index: index, Scale: 4, Disp: 4 * n}
}

func directions(s *isa) {
	s.begin("directions", "func(dst []float32, stride int, x, y []float32, width, side int, gain float32, wedges []float32)")
	defer s.narrow()()
	dst, stride, x, y := s.base("dst"), s.number("stride"), s.base("x"), s.base("y")
	width, side, gain, table := s.number("width"), s.number("side"), s.scalar("gain"), s.base("wedges")
	wedges := make([][4]vector, octants/s.lanes) // for each part of a histogram
	for part := range wedges {
		for i := range wedges[part] {
			wedges[part][i] = s.unary(s.VMOVUPS, operand.Mem{Base: table, Disp: 4 * (octants*i + part*s.lanes)})
		}
	}
	pairs, column, zero, top := s.copyOf(side), s.counter(), s.zero(), s.label()
	s.SHRQ(operand.U8(1), pairs)

	s.Label(top)
	sums, row := [2][]vector{s.zeros(len(wedges)), s.zeros(len(wedges))}, s.copyOf(column)
	s.repeat(pairs, func() { // two rows by two columns at a time
		upper, lower := s.copyOf(row), s.copyOf(row)
		s.ADDQ(width, lower)
		s.repeat(pairs, func() {
			for _, at := range []integer{upper, lower} {
				for i, sum := range sums {
					vx, vy := s.broadcast(element(x, at, i)), s.broadcast(element(y, at, i))
					for part, wedge := range wedges {
						share := s.min(s.fma(s.mul(wedge[0], vx), wedge[1], vy), s.fma(s.mul(wedge[2], vx), wedge[3], vy))
						s.VADDPS(s.max(share, zero), sum[part], sum[part])
					}
				}
				s.ADDQ(operand.U8(2), at)
			}
		})
		s.LEAQ(operand.Mem{Base: row, Index: width, Scale: 2}, row)
	})
	for part := range wedges {
		s.VMOVUPS(s.mul(gain, s.add(sums[0][part], sums[1][part])), operand.Mem{Base: dst, Disp: 4 * part * s.lanes})
	}
	s.advance(dst, stride)
	s.ADDQ(side, column)
	s.CMPQ(column, width)
	s.JL(operand.LabelRef(top))
	s.end()
}

func rootShares(s *isa) {
	s.begin("rootShares", "func(dst, src []float32, starts []int, across, down int, floor float32)")
	defer s.narrow()()
	nine, done := s.label(), s.label()
	s.CMPQ(s.length("dst"), operand.U8(4*octants))
	s.JNE(operand.LabelRef(nine))
	meanPatch(s, octants)
	s.JMP(operand.LabelRef(done))
	s.Label(nine)
	meanPatch(s, octants+1)
	s.Label(done)
	s.end()
}

// addInPairs adds vectors as a balanced tree, whose additions can overlap.
func (s *isa) addInPairs(v []vector) vector {
	if len(v) == 1 {
		return v[0]
	}
	return s.add(s.addInPairs(v[:len(v)/2]), s.addInPairs(v[len(v)/2:]))
}

// meanPatch emits rootShares for 8 or 9 bins. The four ninth bins share a last register.
func meanPatch(s *isa, bins int) {
	dst, starts, count, floor := s.base("dst"), s.base("starts"), s.length("starts"), s.scalar("floor")
	cells := []integer{s.base("src"), s.base("src"), s.base("src"), s.base("src")}
	for _, c := range []int{1, 3} {
		s.advance(cells[c], s.number("down"))
	}
	for _, c := range []int{2, 3} {
		s.advance(cells[c], s.number("across"))
	}
	parts := octants / s.lanes
	sums, one := s.zeros(len(cells)*parts+bins-octants), s.one()
	s.repeat(count, func() {
		start := s.GP64()
		s.MOVQ(operand.Mem{Base: starts}, start)
		s.ADDQ(operand.U8(8), starts)
		var values []vector
		for _, cell := range cells {
			for part := range parts {
				values = append(values, s.binary(s.VADDPS, floor, element(cell, start, part*s.lanes)))
			}
		}
		total := s.addInPairs(values)
		if bins > octants {
			ninths := s.zero()
			for c, cell := range cells {
				s.VINSERTPS(operand.U8(c<<4), element(cell, start, octants), ninths.AsX(), ninths.AsX())
			}
			s.VADDPS(floor.AsX(), ninths.AsX(), ninths.AsX())
			values, total = append(values, ninths), s.add(total, ninths)
		}
		sum := s.quarter(total)
		s.VHADDPS(sum, sum, sum)
		s.VHADDPS(sum, sum, sum)
		share := s.div(one, s.broadcast(sum))
		for i, v := range values {
			s.VADDPS(s.unary(s.VSQRTPS, s.mul(v, share)), sums[i], sums[i])
		}
	})
	weight := s.div(one, s.float(count))
	for c := range cells {
		for part := range parts {
			s.VMOVUPS(s.mul(sums[c*parts+part], weight), operand.Mem{Base: dst, Disp: 4 * (c*bins + part*s.lanes)})
		}
		if bins > octants {
			s.VEXTRACTPS(operand.U8(c), s.mul(sums[len(sums)-1], weight).AsX(), operand.Mem{Base: dst, Disp: 4 * (c*bins + octants)})
		}
	}
}
