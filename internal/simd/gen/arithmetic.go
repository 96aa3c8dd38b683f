package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func (s *isa) unary(op func(...operand.Op), a operand.Op) vector {
	v := s.vec()
	op(a, v)
	return v
}

// binary returns a op b in a new register.
func (s *isa) binary(op func(...operand.Op), a, b operand.Op) vector {
	v := s.vec()
	op(b, a, v)
	return v
}

func (s *isa) add(a, b vector) vector { return s.binary(s.VADDPS, a, b) }
func (s *isa) sub(a, b vector) vector { return s.binary(s.VSUBPS, a, b) }
func (s *isa) mul(a, b vector) vector { return s.binary(s.VMULPS, a, b) }
func (s *isa) div(a, b vector) vector { return s.binary(s.VDIVPS, a, b) }

// max and min return b where a is NaN.
func (s *isa) max(a, b vector) vector { return s.binary(s.VMAXPS, a, b) }
func (s *isa) min(a, b vector) vector { return s.binary(s.VMINPS, a, b) }

// clamp limits x to a range, and leaves NaN as it is.
func (s *isa) clamp(x, low, high vector) vector {
	if s.neon() {
		return s.binary(s.native("VFMIN.S4"), high, s.binary(s.native("VFMAX.S4"), low, x))
	}
	return s.min(high, s.max(low, x))
}

// gap loads what it needs, and returns a function that computes |a − b|.
func (s *isa) gap() func(a, b vector) vector {
	if s.neon() {
		return func(a, b vector) vector { return s.binary(s.native("VFABD.S4"), a, b) }
	}
	magnitude := s.literalBits(math.MaxInt32)
	return func(a, b vector) vector { return s.binary(s.VANDPS, s.sub(a, b), magnitude) }
}

// fma adds a·b to sum and returns it.
func (s *isa) fma(sum, a, b vector) vector {
	s.VFMADD231PS(a, b, sum)
	return sum
}

// horner returns p·x + c, and may overwrite p.
func (s *isa) horner(p, x, c vector) vector {
	if s.neon() {
		return s.fma(s.unary(s.VMOVAPS, c), p, x)
	}
	s.VFMADD213PS(c, x, p)
	return p
}

// factor loads one float32, and returns a function that adds its product with v to a sum.
func (s *isa) factor(from operand.Mem) func(sum, v vector) {
	if s.neon() {
		x := s.unary(s.VMOVSS, from)
		return func(sum, v vector) { s.updating("fmaByLane")(x, v, sum) }
	}
	x := s.broadcast(from)
	return func(sum, v vector) { s.fma(sum, x, v) }
}
