package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() { topic("trajectory", directions, splitShort, unproject, packCells, rootShares) }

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
	s.begin("directions", "func(dst []float32, stride int, x, y []float32, width, side int, gain float32)")
	four, done := s.label(), s.label()
	s.CMPQ(s.number("side"), operand.U8(2))
	s.JNE(operand.LabelRef(four))
	blockHistograms(s, 2)
	s.JMP(operand.LabelRef(done))
	s.Label(four)
	blockHistograms(s, 4)
	s.Label(done)
	s.end()
}

// blockHistograms emits directions for one side. Each bin is summed down the strip in a register of its own, four
// bins at a time. The last vector of a row overlaps the one before, and so writes some histograms again.
func blockHistograms(s *isa, side int) {
	const group = 4 // lanes, within which shuffles are cheap
	stride, width := s.number("stride"), s.number("width")
	xs, ys := []integer{s.base("x")}, []integer{s.base("y")}
	for row := range side - 1 {
		xs, ys = append(xs, s.nextRow(xs[row], width)), append(ys, s.nextRow(ys[row], width))
	}
	zero, gain := s.zero(), s.scalar("gain")
	gains := []vector{gain, s.mul(gain, s.literal(math.Sqrt2))}
	last, column, top := s.offset(width, -s.lanes), s.counter(), s.label()
	s.Label(top)
	s.CMPQ(column, last)
	s.CMOVQGT(last, column)
	for half := range 2 {
		var sums [group]vector
		for row := range side {
			c := chunk{s: s, index: column}
			x, y := c.load(xs[row]), c.load(ys[row])
			minusX, minusY := s.sub(zero, x), s.sub(zero, y)
			if half == 1 {
				x, y, minusX, minusY = minusX, minusY, x, y
			}
			for k, share := range []vector{s.sub(x, s.max(y, minusY)), s.min(x, y), s.sub(y, s.max(x, minusX)), s.min(minusX, y)} {
				if share = s.max(share, zero); row > 0 {
					share = s.add(sums[k], share)
				}
				sums[k] = share
			}
		}
		for k, sum := range sums {
			sums[k] = s.mul(sum, gains[k%2])
		}
		var blocks []vector // of each group of lanes
		if side == group {
			blocks = append(blocks, s.transposeSum(sums[:]))
		} else {
			for _, pair := range []func(...operand.Op){s.VUNPCKLPS, s.VUNPCKHPS} {
				a, b := s.binary(pair, sums[0], sums[1]), s.binary(pair, sums[2], sums[3])
				blocks = append(blocks, s.add(s.binary(s.VUNPCKLPD, a, b), s.binary(s.VUNPCKHPD, a, b)))
			}
		}
		block, dst := s.copyOf(column), s.base("dst")
		s.SHRQ(operand.U8(side/2), block)
		s.IMULQ(stride, block)
		s.advance(dst, block)
		for g := range s.lanes / group {
			for _, bins := range blocks {
				s.storeGroup(bins, g, operand.Mem{Base: dst, Disp: 4 * group * half})
				s.advance(dst, stride)
			}
		}
	}
	s.ADDQ(operand.U8(s.lanes), column)
	s.CMPQ(column, s.number("width"))
	s.JL(operand.LabelRef(top))
}

// storeGroup stores the nth four lanes of v.
func (s *isa) storeGroup(v vector, n int, to operand.Mem) {
	switch {
	case n == 0:
		s.VMOVUPS(v.AsX(), to)
	case s.wide():
		s.VEXTRACTF32X4(operand.U8(n), v, to)
	default:
		s.VEXTRACTF128(operand.U8(n), v, to)
	}
}

func splitShort(s *isa) {
	s.begin("splitShort", "func(short, longX, longY, x, y []float32, length float32)")
	short, longX, longY, xs, ys := s.base("short"), s.base("longX"), s.base("longY"), s.base("x"), s.base("y")
	length, zero, one := s.scalar("length"), s.zero(), s.one()
	limit := s.mul(length, length)
	s.each(s.length("short"), 1, func(c chunk) {
		x, y := c.load(xs), c.load(ys)
		long := s.where(limit, whereLess, s.fma(s.mul(x, x), y, y))
		c.store(short, long(zero, one))
		c.store(longX, long(x, zero))
		c.store(longY, long(y, zero))
	})
	s.end()
}

func unproject(s *isa) {
	s.begin("unproject", "func(u, v, x []float32, y float32, h []float32)")
	u, v, xs, y, table, one := s.base("u"), s.base("v"), s.base("x"), s.scalar("y"), s.base("h"), s.one()
	h := func(i int) vector { return s.broadcast(operand.Mem{Base: table, Disp: 4 * i}) }
	slopes := []vector{h(0), h(3), h(6)}
	offsets := []vector{s.fma(h(2), h(1), y), s.fma(h(5), h(4), y), s.fma(s.one(), h(7), y)}
	s.each(s.length("u"), 1, func(c chunk) {
		x := c.load(xs)
		row := func(i int) vector { return s.fma(s.unary(s.VMOVAPS, offsets[i]), slopes[i], x) }
		w := s.div(one, row(2))
		c.store(u, s.sub(c.load(u), s.sub(s.mul(row(0), w), x)))
		c.store(v, s.sub(c.load(v), s.sub(s.mul(row(1), w), y)))
	})
	s.end()
}

// The form of a packed cell, as in ../trajectory.go.
const (
	packedCell  = 2 * octants
	packedScale = 0x1p-120
	packedLimit = 1 << 24
	packedShift = 12
)

func packCells(s *isa) {
	s.begin("packCells", "func(dst, src []float32, stride int, floor float32)")
	dst, rows, floor := s.base("dst"), []integer{s.base("src")}, s.scalar("floor")
	for row := range 3 {
		rows = append(rows, s.nextRow(rows[row], s.number("stride")))
	}
	limit, scale, rounding := s.literal(packedLimit), s.literal(packedScale), s.literalBits(1<<(packedShift-1))
	index := s.counter()
	s.steps(index, s.length("dst"), packedCell, func() {
		for nth := range packedCell / s.lanes {
			half := func(from int) vector {
				var values []vector
				for _, row := range rows {
					values = append(values, s.unary(s.VMOVUPS, operand.Mem{Base: row, Index: index, Scale: 8, Disp: 4 * (from + nth*s.lanes)}))
				}
				scaled := s.mul(s.min(s.add(s.addInPairs(values), floor), limit), scale)
				return s.binary(s.VPSRLD, s.binary(s.VPADDD, scaled, rounding), operand.U8(packedShift))
			}
			chunk{s: s, index: index, nth: nth}.store(dst, s.binary(s.VORPS, s.binary(s.VPSLLD, half(0), operand.U8(16)), half(packedCell)))
		}
	})
	s.end()
}

func rootShares(s *isa) {
	s.begin("rootShares", "func(dst, words []float32, shift int, ninths []float32, starts []int, across, down int)")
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
	starts, count, words := s.base("starts"), s.length("starts"), s.base("words")
	across, down, shift := s.number("across"), s.number("down"), s.spread(s.number("shift"))
	const cells = 4
	parts := octants / s.lanes
	sums, one, scale := s.zeros(cells*parts+bins-octants), s.one(), s.literal(packedScale)
	s.repeat(count, func() {
		start := s.GP64()
		s.MOVQ(operand.Mem{Base: starts}, start)
		s.ADDQ(operand.U8(8), starts)
		var values []vector
		ninths := s.zero()
		for c := range cells {
			cell, at := s.copyOf(start), s.GP64()
			if c%2 == 1 {
				s.ADDQ(down, cell)
			}
			if c/2 == 1 {
				s.ADDQ(across, cell)
			}
			s.IMUL3Q(operand.U8(packedCell), cell, at)
			for part := range parts {
				half := s.binary(s.VPSRLD, s.binary(s.VPSLLVD, s.unary(s.VMOVUPS, element(words, at, part*s.lanes)), shift), operand.U8(16))
				values = append(values, s.binary(s.VPSLLD, half, operand.U8(packedShift)))
			}
			if bins > octants {
				s.VINSERTPS(operand.U8(c<<4), element(s.base("ninths"), cell, 0), ninths.AsX(), ninths.AsX())
			}
		}
		total := s.addInPairs(values)
		if bins > octants {
			ninths = s.mul(ninths, scale)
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
	dst, weight := s.base("dst"), s.div(one, s.float(count))
	for c := range cells {
		for part := range parts {
			s.VMOVUPS(s.mul(sums[c*parts+part], weight), operand.Mem{Base: dst, Disp: 4 * (c*bins + part*s.lanes)})
		}
		if bins > octants {
			s.VEXTRACTPS(operand.U8(c), s.mul(sums[len(sums)-1], weight).AsX(), operand.Mem{Base: dst, Disp: 4 * (c*bins + octants)})
		}
	}
}
