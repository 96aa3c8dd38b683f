package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() { topic("sparse", sparseDots, dotsToDistances) }

// sparseRowBytes is the size of a SparseRow: its places, its values and its width.
const sparseRowBytes = 2*sliceBytes + 8

func sparseDots(s *isa) {
	s.begin("sparseDots", "func(dst, panel []float32, rows []struct{ places []int; values []float32; width int })")
	dst, panel, row, across := s.base("dst"), s.base("panel"), s.base("rows"), min(panelWidth/s.lanes, 8)
	field := func(offset int) integer {
		r := s.GP64()
		s.MOVQ(operand.Mem{Base: row, Disp: offset}, r)
		return r
	}
	s.steps(s.counter(), s.length("rows"), 1, func() {
		places, values, count := field(0), field(sliceBytes), field(sliceBytes+8)
		for first := 0; first < panelWidth; first += across * s.lanes {
			sums, k := s.zeros(across), s.counter()
			s.steps(k, count, 1, func() {
				line, x := s.GP64(), s.broadcast(operand.Mem{Base: values, Index: k, Scale: 4})
				s.MOVQ(operand.Mem{Base: places, Index: k, Scale: 8}, line)
				s.LEAQ(operand.Mem{Base: panel, Index: line, Scale: 4}, line)
				for n, sum := range sums {
					s.fma(sum, x, s.unary(s.VMOVUPS, operand.Mem{Base: line, Disp: 4 * (first + n*s.lanes)}))
				}
			})
			for n, sum := range sums {
				s.VMOVUPS(sum, operand.Mem{Base: dst, Disp: 4 * (first + n*s.lanes)})
			}
		}
		s.ADDQ(operand.U32(4*panelWidth), dst)
		s.ADDQ(operand.U32(sparseRowBytes), row)
	})
	s.end()
}

func dotsToDistances(s *isa) {
	s.begin("dotsToDistances", "func(dots, lengths []float32, length, share float32)")
	dots, lengths, length, share := s.base("dots"), s.base("lengths"), s.scalar("length"), s.scalar("share")
	minusTwo, largest, zero := s.literal(-2), s.literal(math.MaxFloat32), s.zero()
	s.each(s.length("dots"), 1, func(c chunk) {
		both := s.add(length, c.load(lengths))
		noise := s.mul(share, both)
		distance := s.fma(both, minusTwo, c.load(dots))
		c.store(dots, s.where(distance, whereLess, noise)(zero, s.min(distance, largest)))
	})
	s.end()
}
