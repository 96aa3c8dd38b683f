package main

import "github.com/mmcloughlin/avo/operand"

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
	switch {
	case s.wide():
		s.VALIGND(operand.U8(15), previous, v, shifted)
	case s.neon():
		s.native("VEXT.B16")(operand.U8(12), v, previous, shifted)
	default:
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
