package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() {
	loops := []func(*isa){exponential}
	for _, d := range []distance{{"l1", l1Term, block}, {"chi2", chi2Term, block}, {"l2", l2Term, tallBlock}} {
		loops = append(loops, d.block, d.weighted, d.columns, d.terms)
	}
	topic("distance", append(loops, distance{name: "product", term: productTerm}.columns)...)
}

// These repeat constants of package simd, whose tests fail if they differ.
const (
	weightOffset   = 512
	panelWidth     = 64
	smallestNormal = 0x1p-126
)

// factors gives a term as the product p·q, so that adding it to a sum is one instruction. A nil q is 1.
type factors func(x, y vector) (p, q vector)

// distance is a term and the loops that are made of it. The term's function loads the constants that it needs.
type distance struct {
	name   string
	term   func(*isa) factors
	tiling func(*isa, tileStep)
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

// adder returns a function that adds the term to a sum.
func (d distance) adder(s *isa) func(sum, x, y vector) {
	// Multiplying by one moves work from the adders, which the subtractions keep busy, to the multipliers.
	term, one := d.term(s), s.one()
	return func(sum, x, y vector) {
		p, q := term(x, y)
		if q == nil {
			q = one
		}
		s.fma(sum, p, q)
	}
}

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

func (d distance) block(s *isa) {
	s.begin(d.name+"Block", "func(dst []float32, a, b [][]float32, n int)")
	d.tiling(s, everyPair(d.adder(s)))
	s.end()
}

func (d distance) weighted(s *isa) {
	s.begin(d.name+"Weighted", "func(dst []float32, a, b [][]float32, n int)")
	value := d.value(s)
	block(s, func(c chunk, sums []vector, a, b []integer) {
		weights := c
		weights.nth += weightOffset / s.lanes
		// AVX2 has no registers to spare for a's weights, nor for its values beside a mask.
		roomy := s.registers > 16
		xAt, zAt := c.keep(a, roomy || c.mask == nil), weights.keep(a, roomy)
		for col := range b {
			y, zy := c.load(b[col]), weights.load(b[col])
			for r := range a {
				s.fma(sums[r*tileCols+col], value(xAt(r), y), s.mul(zAt(r), zy))
			}
		}
	})
	s.end()
}

// keep returns a function that gives the chunk of an array: from a register if held, and otherwise by loading it again.
func (c chunk) keep(arrays []integer, held bool) func(int) vector {
	if !held {
		return func(i int) vector { return c.load(arrays[i]) }
	}
	loaded := c.loadEach(arrays)
	return func(i int) vector { return loaded[i] }
}

// columns compares a few rows at a time with a panel, whose rows lie one to a lane, so that no sum crosses lanes.
func (d distance) columns(s *isa) {
	s.begin(d.name+"Panel", "func(dst []float32, stride int, a [][]float32, panel []float32, n int)")
	const rows = 4
	across := s.tileSide() // vectors in a tile
	add, i := d.adder(s), s.counter()
	s.while(i, "a", rows, func() {
		a := s.rowPointers("a", i, rows)
		for first := 0; first < panelWidth; first += across * s.lanes {
			at := func(base integer, k int) operand.Mem { return operand.Mem{Base: base, Disp: 4 * (first + k*s.lanes)} }
			sums, panel, l := s.zeros(rows*across), s.base("panel"), s.counter()
			s.repeat(s.number("n"), func() {
				ys := make([]vector, across)
				for k := range ys {
					ys[k] = s.unary(s.VMOVUPS, at(panel, k))
				}
				for r := range a {
					x := s.broadcast(operand.Mem{Base: a[r], Index: l, Scale: 4})
					for k, y := range ys {
						add(sums[r*across+k], x, y)
					}
				}
				s.ADDQ(operand.U32(4*panelWidth), panel)
				s.INCQ(l)
			})
			s.eachOutputRow(i, rows, func(r int, dst integer) {
				for k := range across {
					s.VMOVUPS(sums[r*across+k], at(dst, k))
				}
			})
		}
	})
	s.end()
}

// eachOutputRow runs store on those of dst's next rows that exist.
func (s *isa) eachOutputRow(first integer, count int, store func(r int, dst integer)) {
	dst, stride, skipped := s.base("dst"), s.number("stride"), s.copyOf(first)
	s.IMULQ(stride, skipped)
	s.advance(dst, skipped)
	left, done := s.length("a"), s.label()
	s.SUBQ(first, left)
	for r := range count {
		store(r, dst)
		s.advance(dst, stride)
		s.DECQ(left)
		s.JE(operand.LabelRef(done))
	}
	s.Label(done)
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
