package main

import "github.com/mmcloughlin/avo/operand"

func init() { topic("vector", dot, axpy, affine, mul, mulAdd, widen, solve2, rectify, maxPlus) }

func dot(s *isa) {
	s.begin("dot", "func(a, b []float32) float32")
	a, b, sums := s.base("a"), s.base("b"), s.zeros(2*unroll)
	s.each(s.length("a"), len(sums), func(c chunk) { s.fma(sums[c.nth], c.load(a), c.load(b)) })
	s.returnSum(sums...)
	s.end()
}

func axpy(s *isa) {
	s.begin("axpy", "func(dst []float32, a float32, x []float32)")
	dst, a, x := s.base("dst"), s.scalar("a"), s.base("x")
	s.each(s.length("dst"), unroll, func(c chunk) { c.store(dst, s.fma(c.load(dst), a, c.load(x))) })
	s.end()
}

func affine(s *isa) {
	s.begin("affine", "func(dst []float32, a float32, x []float32, b float32)")
	dst, a, x, b := s.base("dst"), s.scalar("a"), s.base("x"), s.scalar("b")
	s.each(s.length("dst"), unroll, func(c chunk) { c.store(dst, s.add(s.mul(a, c.load(x)), b)) })
	s.end()
}

func mul(s *isa) {
	s.begin("mul", "func(dst, a, b []float32)")
	dst, a, b := s.base("dst"), s.base("a"), s.base("b")
	s.each(s.length("dst"), unroll, func(c chunk) { c.store(dst, s.mul(c.load(a), c.load(b))) })
	s.end()
}

func mulAdd(s *isa) {
	s.begin("mulAdd", "func(dst, a, b []float32)")
	dst, a, b := s.base("dst"), s.base("a"), s.base("b")
	s.each(s.length("dst"), unroll, func(c chunk) { c.store(dst, s.fma(c.load(dst), c.load(a), c.load(b))) })
	s.end()
}

func widen(s *isa) {
	s.begin("widen", "func(dst []float32, src []uint8)")
	dst, src, index := s.base("dst"), s.base("src"), s.counter()
	s.steps(index, s.length("dst"), s.lanes, func() {
		whole := s.unary(s.VPMOVZXBD, operand.Mem{Base: src, Index: index, Scale: 1})
		chunk{s: s, index: index}.store(dst, s.unary(s.VCVTDQ2PS, whole))
	})
	s.end()
}

func solve2(s *isa) {
	s.begin("solve2", "func(p, q, xx, xy, yy []float32, ridge float32)")
	p, q, xx, xy, yy := s.base("p"), s.base("q"), s.base("xx"), s.base("xy"), s.base("yy")
	ridge, one := s.scalar("ridge"), s.one()
	s.each(s.length("p"), 1, func(at chunk) {
		a, b, c := s.add(at.load(xx), ridge), at.load(xy), s.add(at.load(yy), ridge)
		inverse := s.div(one, s.sub(s.mul(a, c), s.mul(b, b)))
		x, y := at.load(p), at.load(q)
		at.store(p, s.mul(s.sub(s.mul(c, x), s.mul(b, y)), inverse))
		at.store(q, s.mul(s.sub(s.mul(a, y), s.mul(b, x)), inverse))
	})
	s.end()
}

func rectify(s *isa) {
	s.begin("rectify", "func(uPos, uNeg, vPos, vNeg, u, v []float32, soft float32)")
	uPos, uNeg, vPos, vNeg := s.base("uPos"), s.base("uNeg"), s.base("vPos"), s.base("vNeg")
	u, v, soft, one, zero := s.base("u"), s.base("v"), s.scalar("soft"), s.one(), s.zero()
	s.each(s.length("uPos"), 1, func(c chunk) {
		x, y := c.load(u), c.load(v)
		scale := s.div(one, s.add(s.unary(s.VSQRTPS, s.fma(s.mul(x, x), y, y)), soft))
		split := func(value vector, positive, negative integer) {
			c.store(positive, s.max(value, zero))
			c.store(negative, s.max(s.sub(zero, value), zero))
		}
		split(s.mul(x, scale), uPos, uNeg)
		split(s.mul(y, scale), vPos, vNeg)
	})
	s.end()
}

func maxPlus(s *isa) {
	s.begin("maxPlus", "func(dst, score, table []float32)")
	dst, n, scores, rows := s.base("dst"), s.length("dst"), s.base("score"), s.length("score")
	table := s.base("table")
	s.each(n, 1, func(c chunk) {
		score, row := s.copyOf(scores), s.copyOf(table)
		candidate := func() vector { return s.add(s.broadcast(operand.Mem{Base: score}), c.load(row)) }
		best := candidate()
		s.repeat(rows, func() {
			s.VMAXPS(candidate(), best, best)
			s.ADDQ(operand.U8(4), score)
			s.advance(row, n)
		})
		c.store(dst, s.add(c.load(dst), best))
	})
	s.end()
}
