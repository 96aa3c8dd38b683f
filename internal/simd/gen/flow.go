package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() {
	topic("flow", halve, double, median3, contrast, quads, warpQuads, mismatch, adopt, couple, linearise, relax)
}

// wholeChunks is each for a length that is a whole number of vectors.
func (s *isa) wholeChunks(n integer, body func(chunk)) {
	index := s.counter()
	s.steps(index, n, s.lanes, func() { body(chunk{s: s, index: index}) })
}

// loadAfter reads the chunk that starts n elements later.
func (c chunk) loadAfter(array integer, n int) vector {
	return c.s.unary(c.s.VMOVUPS, c.address(array).Offset(4*n))
}

// nextRow returns a pointer that lies stride float32s after row.
func (s *isa) nextRow(row, stride integer) integer {
	next := s.copyOf(row)
	s.advance(next, stride)
	return next
}

func halve(s *isa) {
	s.begin("halve", "func(dst, src []float32)")
	dst, src := s.base("dst"), s.base("src")
	outer, inner := s.literal(1.0/8), s.literal(3.0/8)
	evens := s.binary(s.VPADDD, s.laneNumbers(), s.count)
	s.wholeChunks(s.length("dst"), func(c chunk) {
		// tap returns src[2i+k], from the two vectors that start at the even sample.
		tap := func(k int) vector {
			at := operand.Mem{Base: src, Index: c.index, Scale: 8, Disp: 4 * (k &^ 1)}
			v, odd := s.unary(s.VMOVUPS, at), k%2
			switch {
			case s.wide():
				index := evens
				if odd == 1 {
					index = s.binary(s.VPADDD, evens, s.literalBits(1))
				}
				s.VPERMT2PS(at.Offset(4*s.lanes), index, v)
			case s.neon():
				s.native([]string{"VUZP1.S4", "VUZP2.S4"}[odd])(at.Offset(4*s.lanes), v, v)
			default:
				s.VSHUFPS(operand.U8(0x88+0x55*odd), at.Offset(4*s.lanes), v, v)
				s.VPERMPD(operand.U8(0xd8), v, v)
			}
			return v
		}
		c.store(dst, s.fma(s.mul(outer, s.add(tap(0), tap(3))), inner, s.add(tap(1), tap(2))))
	})
	s.end()
}

func double(s *isa) {
	s.begin("double", "func(dst, src []float32)")
	dst, src := s.base("dst"), s.base("src")
	unit := s.literalBits(1)
	half, odd := s.binary(s.VPSRLD, s.laneNumbers(), operand.U8(1)), s.binary(s.VANDPS, unit, s.count)
	near, far := s.permutation(s.binary(s.VPADDD, half, unit)), s.permutation(s.binary(s.VPADDD, half, s.binary(s.VPADDD, odd, odd)))
	most, rest := s.literal(0.75), s.literal(0.25)
	s.each(s.length("dst"), 1, func(c chunk) {
		samples := s.unary(s.VMOVUPS, operand.Mem{Base: src, Index: c.index, Scale: 2})
		c.store(dst, s.fma(s.mul(most, near(samples)), rest, far(samples)))
	})
	s.end()
}

func median3(s *isa) {
	s.begin("median3", "func(dst, src []float32, stride int)")
	dst, first, stride := s.base("dst"), s.base("src"), s.number("stride")
	second := s.nextRow(first, stride)
	third := s.nextRow(second, stride)
	s.wholeChunks(s.length("dst"), func(c chunk) {
		a, b := c.load(first), c.load(second)
		c.store(dst, s.max(s.min(a, b), s.min(s.max(a, b), c.load(third))))
	})
	s.end()
}

func contrast(s *isa) {
	s.begin("contrast", "func(dst, image, mean []float32, soft float32)")
	dst, image, mean, soft := s.base("dst"), s.base("image"), s.base("mean"), s.scalar("soft")
	magnitude, gain, middle := s.literalBits(math.MaxInt32), s.literal(127), s.literal(128)
	s.wholeChunks(s.length("dst"), func(c chunk) {
		d := s.sub(c.load(image), c.load(mean))
		squeezed := s.div(s.mul(gain, d), s.add(s.binary(s.VANDPS, d, magnitude), soft))
		c.store(dst, s.add(middle, s.unary(s.VCVTDQ2PS, s.unary(s.VCVTPS2DQ, squeezed))))
	})
	s.end()
}

func quads(s *isa) {
	s.begin("quads", "func(dst [][4]uint8, src []float32, stride int)")
	dst, upper := s.base("dst"), s.base("src")
	lower := s.nextRow(upper, s.number("stride"))
	s.wholeChunks(s.length("dst"), func(c chunk) {
		packed := s.unary(s.VCVTTPS2DQ, c.load(upper))
		for k, pixel := range []vector{c.loadAfter(upper, 1), c.load(lower), c.loadAfter(lower, 1)} {
			s.VORPS(s.binary(s.VPSLLD, s.unary(s.VCVTTPS2DQ, pixel), operand.U8(8*(k+1))), packed, packed)
		}
		c.store(dst, packed)
	})
	s.end()
}

func warpQuads(s *isa) {
	s.begin("warpQuads", "func(dst []float32, src [][4]uint8, w, h, stride, y int, u, v []float32)")
	dst, src, u, v := s.base("dst"), s.base("src"), s.base("u"), s.base("v")
	right, bottom := s.float(s.offset(s.number("w"), -1)), s.float(s.offset(s.number("h"), -1))
	stride, y := s.spread(s.number("stride")), s.float(s.number("y"))
	x, step := s.unary(s.VCVTDQ2PS, s.count), s.literal(float32(s.lanes))
	lowByte, halfSquared, nan := s.literalBits(math.MaxUint8), s.literal(0.25), s.literal(float32(math.NaN()))

	// locate returns the sample at or before p, and how far p lies beyond it, which is NaN outside the image.
	locate := func(p, last vector) (sample, fraction vector) {
		within := s.min(s.max(p, s.zero()), last)
		sample, beyond := s.unary(s.VCVTTPS2DQ, within), s.sub(p, within)
		return sample, s.where(s.mul(beyond, beyond), whereAtMost, halfSquared)(s.sub(within, s.unary(s.VCVTDQ2PS, sample)), nan)
	}
	blend := func(a, b, fraction vector) vector { return s.fma(a, fraction, s.sub(b, a)) }

	s.wholeChunks(s.length("dst"), func(c chunk) {
		x0, fx := locate(s.add(x, c.load(u)), right)
		y0, fy := locate(s.add(y, c.load(v)), bottom)
		quad := s.nearGather(src, s.binary(s.VPADDD, s.binary(s.VPMULLD, y0, stride), x0), stride, fy)
		pixel := func(k int) vector {
			bits := quad
			if k > 0 {
				bits = s.binary(s.VPSRLD, bits, operand.U8(8*k))
			}
			if k < 3 {
				bits = s.binary(s.VANDPS, bits, lowByte)
			}
			return s.unary(s.VCVTDQ2PS, bits)
		}
		c.store(dst, blend(blend(pixel(0), pixel(1), fx), blend(pixel(2), pixel(3), fx), fy))
		s.VADDPS(step, x, x)
	})
	s.end()
}

// nearGather is gather for warpQuads. Smooth flow mostly reads a short run in each of two rows, round the first
// lane's index, and x86 loads and shuffles those in a third of the time. down is how far that lane lies towards the next row.
func (s *isa) nearGather(src integer, index, stride, down vector) vector {
	if s.neon() {
		return s.gather(operand.Mem{Base: src}, index)
	}
	far, done, result := s.label(), s.label(), s.vec()
	above := s.where(down, whereLess, s.constant(math.Float32bits(0.5)))(stride, s.zero())
	corner := s.binary(s.VPSUBD, s.binary(s.VPSUBD, index, above), s.constant(uint32(s.lanes/2)))
	upper, last := s.GP64(), s.offset(s.length("src"), -2*s.lanes)
	s.SUBQ(s.number("stride"), last)
	s.VMOVD(corner.AsX(), upper.As32())
	s.CMPQ(upper, last) // a corner before the start has become a large number
	s.JG(operand.LabelRef(far))

	inUpper := s.binary(s.VPSUBD, index, s.broadcast(corner.AsX()))
	inLower := s.binary(s.VPSUBD, inUpper, stride)
	place, beyond := s.binary(s.VPMINUD, inUpper, inLower), s.constant(^uint32(2*s.lanes-1))
	if s.wide() {
		lanes := s.K()
		s.VPTESTMD(place, beyond, lanes)
		s.KORTESTW(lanes, lanes)
	} else {
		s.VPTEST(place, beyond)
	}
	s.JNE(operand.LabelRef(far))
	lower, pick := s.copyOf(upper), s.pickOfTwo(place)
	s.ADDQ(s.number("stride"), lower)
	s.PREFETCHT0(element(s.nextRow(s.nextRow(src, s.number("stride")), s.number("stride")), lower, 0)) // for the rows to come
	isUpper := s.where(s.unary(s.VCVTDQ2PS, inLower), whereLess, s.zero())
	s.VMOVAPS(isUpper(pick(element(src, upper, 0)), pick(element(src, lower, 0))), result)
	s.JMP(operand.LabelRef(done))

	s.Label(far)
	s.VMOVAPS(s.gather(operand.Mem{Base: src}, index), result)
	s.Label(done)
	return result
}

// constant is literalBits from memory, for a loop that has no register to keep it in. It is for x86 only.
func (s *isa) constant(bits uint32) vector {
	return s.broadcast(s.ConstData("constant"+s.label(), operand.U32(bits)))
}

func mismatch(s *isa) {
	s.begin("mismatch", "func(dst, a, b []float32, limit float32)")
	dst, a, b, limit := s.base("dst"), s.base("a"), s.base("b"), s.scalar("limit")
	gap := s.gap()
	s.wholeChunks(s.length("dst"), func(c chunk) { c.store(dst, s.min(gap(c.load(a), c.load(b)), limit)) })
	s.end()
}

func adopt(s *isa) {
	s.begin("adopt", "func(best, u, v, cost []float32, stride int, newU, newV []float32)")
	best, u, v, newU, newV := s.base("best"), s.base("u"), s.base("v"), s.base("newU"), s.base("newV")
	top, stride := s.base("cost"), s.number("stride")
	middle := s.nextRow(top, stride)
	bottom := s.nextRow(middle, stride)
	s.wholeChunks(s.length("best"), func(c chunk) {
		column := func(k int) vector {
			return s.add(s.add(c.loadAfter(top, k), c.loadAfter(middle, k)), c.loadAfter(bottom, k))
		}
		sum, old := s.add(s.add(column(0), column(1)), column(2)), c.load(best)
		better := s.where(sum, whereLess, old)
		c.store(best, better(sum, old))
		c.store(u, better(c.load(newU), c.load(u)))
		c.store(v, better(c.load(newV), c.load(v)))
	})
	s.end()
}
