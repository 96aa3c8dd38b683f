package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() {
	topic("distance", exponential, distance{"l1", l1Term}.terms, distance{"chi2", chi2Term}.terms, distance{"l2", l2Term}.terms)
}

// smallestNormal is as in ../distance.go.
const smallestNormal = 0x1p-126

// factors gives a term as the product p·q, so that adding it to a sum is one instruction. A nil q is 1.
type factors func(x, y vector) (p, q vector)

// distance is a named term. The term's function loads the constants that it needs.
type distance struct {
	name string
	term func(*isa) factors
}

func l1Term(s *isa) factors {
	gap := s.gap()
	return func(x, y vector) (p, q vector) { return gap(x, y), nil }
}

func chi2Term(s *isa) factors {
	least := s.literal(smallestNormal)
	return func(x, y vector) (p, q vector) {
		total, difference := s.max(s.add(x, y), least), s.sub(x, y)
		return s.div(difference, total), difference
	}
}

func l2Term(s *isa) factors {
	return func(x, y vector) (p, q vector) {
		difference := s.sub(x, y)
		return difference, difference
	}
}

func productTerm(*isa) factors { return func(x, y vector) (p, q vector) { return x, y } }

// value returns a function that computes the term.
func (d distance) value(s *isa) func(x, y vector) vector {
	term := d.term(s)
	return func(x, y vector) vector {
		p, q := term(x, y)
		if q == nil {
			return p
		}
		return s.mul(p, q)
	}
}

func (d distance) terms(s *isa) {
	s.begin(d.name+"Terms", "func(dst, a, b []float32)")
	dst, a, b, value := s.base("dst"), s.base("a"), s.base("b"), d.value(s)
	s.each(s.length("dst"), 1, func(c chunk) { c.store(dst, value(c.load(a), c.load(b))) })
	s.end()
}

// exponential writes t as n·ln 2 + r, and returns 2ⁿ⁻¹ times a polynomial for 2·exp(r).
// That product is never denormal: where it would be, the first factor is zero.
func exponential(s *isa) {
	s.begin("exponential", "func(dst, x []float32, scale float32)")
	const (
		lowest, highest = -87.3, 89      // beyond these the result is 0 and infinity
		ln2High         = 0.693359375    // has so few bits that its product with n is exact
		rounder         = 0x1.8p23 + 126 // adding it leaves the exponent field of 2ⁿ⁻¹ in the low bits
		mantissaBits    = 23
	)
	dst, x, scale := s.base("dst"), s.base("x"), s.scalar("scale")
	low, high, log2e, round := s.literal(lowest), s.literal(highest), s.literal(math.Log2E), s.literal(rounder)
	minusLn2 := []vector{s.literal(-ln2High), s.literal(ln2High - math.Ln2)}
	// Twice the polynomial of least relative error on |r| ≤ ln 2 / 2 that is 1 at 0, highest power first.
	var coefficients []vector
	for _, c := range []float32{0.00829029547, 0.0418981309, 0.166676377, 0.499991481, 0.999999706, 1} {
		coefficients = append(coefficients, s.literal(2*c))
	}
	s.each(s.length("dst"), 2, func(c chunk) {
		r := s.clamp(s.mul(scale, c.load(x)), low, high)
		shifted := s.fma(s.unary(s.VMOVAPS, round), r, log2e)
		n := s.sub(shifted, round)
		for _, part := range minusLn2 {
			s.fma(r, n, part)
		}
		p := s.unary(s.VMOVAPS, coefficients[0])
		for _, coefficient := range coefficients[1:] {
			p = s.horner(p, r, coefficient)
		}
		c.store(dst, s.mul(p, s.binary(s.VPSLLD, shifted, operand.U8(mantissaBits))))
	})
	s.end()
}
