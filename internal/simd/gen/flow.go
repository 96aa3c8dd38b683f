package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() {
	topic("flow", halve, double, median3, contrast, quads, warpQuads, mismatch, adopt, couple, linearise, relax)
}

// The layout of a Cell in ../flowsolve.go.
const (
	cellSlopeX = iota
	cellSlopeY
	cellOffset
	cellRight
	cellDown
	cellPullRight
	cellPullDown
	cellParts = cellPullRight + 4

	cellPixels = 16
	cellBytes  = 4 * cellPixels * cellParts
	cellsType  = "[][9][16]float32"
)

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
			if s.wide() {
				index := evens
				if odd == 1 {
					index = s.binary(s.VPADDD, evens, s.literalBits(1))
				}
				s.VPERMT2PS(at.Offset(4*s.lanes), index, v)
			} else {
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
	near, far := s.binary(s.VPADDD, half, unit), s.binary(s.VPADDD, half, s.binary(s.VPADDD, odd, odd))
	most, rest := s.literal(0.75), s.literal(0.25)
	s.each(s.length("dst"), 1, func(c chunk) {
		samples := s.unary(s.VMOVUPS, operand.Mem{Base: src, Index: c.index, Scale: 2})
		c.store(dst, s.fma(s.mul(most, s.binary(s.VPERMPS, near, samples)), rest, s.binary(s.VPERMPS, far, samples)))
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
		quad := s.gather(operand.Mem{Base: src}, s.binary(s.VPADDD, s.binary(s.VPMULLD, y0, stride), x0))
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

func mismatch(s *isa) {
	s.begin("mismatch", "func(dst, a, b []float32, limit float32)")
	dst, a, b, limit := s.base("dst"), s.base("a"), s.base("b"), s.scalar("limit")
	magnitude := s.literalBits(math.MaxInt32)
	s.wholeChunks(s.length("dst"), func(c chunk) {
		c.store(dst, s.min(s.binary(s.VANDPS, s.sub(c.load(a), c.load(b)), magnitude), limit))
	})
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

// eachCell visits every chunk of count cells, and moves the pointers in cells along.
// part gives the address of the chunk's share of one part of a cell.
func (s *isa) eachCell(count integer, cells []integer, body func(c chunk, part func(cell integer, n int) operand.Mem)) {
	index, pixels := s.counter(), s.GP64()
	s.IMUL3Q(operand.U8(cellPixels), count, pixels)
	s.steps(index, pixels, cellPixels, func() {
		for nth := range cellPixels / s.lanes {
			body(chunk{s: s, index: index, nth: nth}, func(cell integer, n int) operand.Mem {
				return operand.Mem{Base: cell, Disp: 4 * (n*cellPixels + nth*s.lanes)}
			})
		}
		for _, cell := range cells {
			s.ADDQ(operand.U32(cellBytes), cell)
		}
	})
}

func couple(s *isa) {
	s.begin("couple", "func(cells "+cellsType+", image []float32, stride int, least, above, below float32)")
	cell, image := s.base("cells"), s.base("image")
	lower := s.nextRow(image, s.number("stride"))
	least, above, below, zero := s.scalar("least"), s.scalar("above"), s.scalar("below"), s.zero()
	strength := func(d vector) vector {
		return s.where(d, whereNumber, d)(s.add(least, s.div(above, s.add(below, s.mul(d, d)))), zero)
	}
	s.eachCell(s.length("cells"), []integer{cell}, func(c chunk, part func(integer, int) operand.Mem) {
		here := c.load(image)
		s.VMOVUPS(strength(s.sub(c.loadAfter(image, 1), here)), part(cell, cellRight))
		s.VMOVUPS(strength(s.sub(c.load(lower), here)), part(cell, cellDown))
		for n := cellPullRight; n < cellParts; n++ {
			s.VMOVUPS(zero, part(cell, n))
		}
	})
	s.end()
}

func linearise(s *isa) {
	s.begin("linearise", "func(cells "+cellsType+", first, warped []float32, stride int, u, v []float32)")
	cell, u, v, stride := s.base("cells"), s.base("u"), s.base("v"), s.number("stride")
	first, warped := []integer{s.base("first")}, []integer{s.base("warped")}
	for row := range 2 {
		first, warped = append(first, s.nextRow(first[row], stride)), append(warped, s.nextRow(warped[row], stride))
	}
	quarter, zero := s.literal(0.25), s.zero()
	s.eachCell(s.length("cells"), []integer{cell}, func(c chunk, part func(integer, int) operand.Mem) {
		both := func(row, dx int) vector { return s.add(c.loadAfter(first[row], dx), c.loadAfter(warped[row], dx)) }
		slopeX, slopeY := s.mul(quarter, s.sub(both(1, 1), both(1, -1))), s.mul(quarter, s.sub(both(2, 0), both(0, 0)))
		offset := s.sub(c.load(warped[1]), c.load(first[1]))
		s.VFNMADD231PS(c.address(u), slopeX, offset)
		s.VFNMADD231PS(c.address(v), slopeY, offset)
		known := s.where(offset, whereNumber, offset)
		for n, value := range []vector{cellSlopeX: slopeX, cellSlopeY: slopeY, cellOffset: offset} {
			s.VMOVUPS(known(value, zero), part(cell, n))
		}
	})
	s.end()
}

// shiftIn returns the last lane of previous, followed by all but the last lane of v.
func (s *isa) shiftIn(previous, v vector) vector {
	shifted := s.vec()
	if s.wide() {
		s.VALIGND(operand.U8(15), previous, v, shifted)
	} else {
		s.VPERM2F128(operand.U8(0x21), v, previous, shifted)
		s.VPALIGNR(operand.U8(12), shifted, v, shifted)
	}
	return shifted
}

func relax(s *isa) {
	s.begin("relax", "func(cells "+cellsType+", u, v []float32, stride int, reach, ridge float32)")
	above, stride, count, cell := s.base("cells"), s.number("stride"), s.length("cells"), s.GP64()
	flows := []integer{s.base("u"), s.base("v")}
	lower := []integer{s.nextRow(flows[0], stride), s.nextRow(flows[1], stride)}
	s.IMUL3Q(operand.U8(cellBytes/cellPixels), stride, cell)
	s.ADDQ(above, cell)
	s.SHRQ(operand.U8(4), stride) // now in cells
	s.SUBQ(stride, count)
	reach, ridge, step, sign := s.scalar("reach"), s.scalar("ridge"), s.literal(0.25), s.literalBits(1<<31)
	limit := func(x, bound vector) vector {
		if s.wide() {
			const lesserMagnitudeWithOwnSign = 2
			s.VRANGEPS(operand.U8(lesserMagnitudeWithOwnSign), bound, x, x)
			return x
		}
		return s.min(s.max(x, s.binary(s.VXORPS, bound, sign)), bound)
	}
	left := s.zeros(len(flows))

	s.eachCell(count, []integer{cell, above}, func(c chunk, part func(integer, int) operand.Mem) {
		read := func(n int) vector { return s.unary(s.VMOVUPS, part(cell, n)) }
		slope, flow := []vector{read(cellSlopeX), read(cellSlopeY)}, c.loadEach(flows)
		miss := s.fma(s.fma(read(cellOffset), slope[0], flow[0]), slope[1], flow[1])
		steepness := s.fma(s.fma(s.unary(s.VMOVAPS, ridge), slope[0], slope[0]), slope[1], slope[1])
		move := limit(s.div(miss, steepness), reach)
		for k, here := range flow {
			pull := func(n, strength int, neighbour vector) vector {
				p := limit(s.fma(read(n+2*k), step, s.sub(neighbour, here)), read(strength))
				s.VMOVUPS(p, part(cell, n+2*k))
				return p
			}
			right := pull(cellPullRight, cellRight, c.loadAfter(flows[k], 1))
			across := s.sub(right, s.shiftIn(left[k], right))
			s.VMOVAPS(right, left[k])
			down := s.binary(s.VSUBPS, pull(cellPullDown, cellDown, c.load(lower[k])), part(above, cellPullDown+2*k))
			s.VFNMADD231PS(move, slope[k], here)
			c.store(flows[k], s.add(here, s.add(across, down)))
		}
	})
	s.end()
}
