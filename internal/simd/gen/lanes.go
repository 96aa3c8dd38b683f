package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// Predicates of VCMPPS.
const (
	whereLess    = 0x11
	whereAtMost  = 0x12
	whereAtLeast = 0x1d
	whereNumber  = 0x07 // neither is NaN
)

// where compares a with b, and returns a function that picks yes in the lanes where the predicate holds.
func (s *isa) where(a vector, predicate uint8, b vector) func(yes, no vector) vector {
	if s.wide() {
		mask := s.K()
		s.VCMPPS(operand.U8(predicate), b, a, mask)
		return func(yes, no vector) vector {
			v := s.vec()
			s.VBLENDMPS(yes, no, mask, v)
			return v
		}
	}
	mask := s.vec()
	s.VCMPPS(operand.U8(predicate), b, a, mask)
	return func(yes, no vector) vector {
		v := s.vec()
		s.VBLENDVPS(mask, yes, no, v)
		return v
	}
}

func (s *isa) laneNumbers() vector { return s.unary(s.VMOVUPS, s.count) }

// permutation returns a function that picks, for each lane, the lane of v that index names.
func (s *isa) permutation(index vector) func(v vector) vector {
	if s.neon() { // which numbers bytes: lane k is bytes 4k to 4k+3
		bytes := s.binary(s.VPADDD, s.binary(s.VPMULLD, index, s.literalBits(0x04040404)), s.literalBits(0x03020100))
		return func(v vector) vector { return s.binary(s.native("pickBytes"), bytes, v) }
	}
	return func(v vector) vector { return s.binary(s.VPERMPS, index, v) }
}

// largestLane returns the largest lane of the vectors, in every lane.
func (s *isa) largestLane(vectors []vector) vector {
	best := vectors[0]
	for _, v := range vectors[1:] {
		best = s.max(best, v)
	}
	for distance := s.lanes / 2; distance > 0; distance /= 2 {
		r := s.GP64()
		s.MOVQ(operand.U32(distance), r)
		partners := s.binary(s.VXORPS, s.spread(r), s.count)
		best = s.max(best, s.permutation(partners)(best))
	}
	return best
}

// literalBits returns a bit pattern in every lane.
func (s *isa) literalBits(bits uint32) vector {
	r := s.GP64()
	s.MOVL(operand.U32(bits), r.As32())
	return s.spread(r)
}

// literal returns a number in every lane.
func (s *isa) literal(value float32) vector { return s.literalBits(math.Float32bits(value)) }
