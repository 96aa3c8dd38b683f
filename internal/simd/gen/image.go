package main

import "github.com/mmcloughlin/avo/operand"

func init() { topic("image", filter, pickAdd, warp, windowDot, windowAxpy) }

func filter(s *isa) {
	s.begin("filter", "func(dst, src []float32, stride int, taps []float32)")
	dst, src, stride := s.base("dst"), s.base("src"), s.number("stride")
	taps, count := s.base("taps"), s.length("taps")
	s.sweep(s.length("dst"), unroll, func(chunks []chunk) {
		sums, tap, row := s.zeros(len(chunks)), s.copyOf(taps), s.copyOf(src)
		s.repeat(count, func() {
			addTap := s.factor(operand.Mem{Base: tap})
			for i, c := range chunks {
				addTap(sums[i], c.load(row))
			}
			s.ADDQ(operand.U8(4), tap)
			s.advance(row, stride)
		})
		for i, c := range chunks {
			c.store(dst, sums[i])
		}
	})
	s.end()
}

func pickAdd(s *isa) {
	s.begin("pickAdd", "func(dst, src []float32, index []int32, weight []float32)")
	dst, src, index, weight := s.base("dst"), s.base("src"), s.base("index"), s.base("weight")
	last := s.spread(s.offset(s.length("src"), -1))
	s.each(s.length("dst"), 1, func(c chunk) {
		picked := s.gather(operand.Mem{Base: src}, s.binary(s.VPMINUD, c.load(index), last))
		c.store(dst, s.fma(c.load(dst), c.load(weight), picked))
	})
	s.end()
}

func warp(s *isa) {
	s.begin("warp", "func(dst, src []float32, w, h, y int, u, v []float32)")
	dst, src, u, v := s.base("dst"), s.base("src"), s.base("u"), s.base("v")
	w, h := s.number("w"), s.number("h")
	below := s.copyOf(src)
	s.advance(below, w)
	width, y := s.spread(w), s.float(s.number("y"))

	// axis returns locate of ../image.go for n samples.
	axis := func(n integer) func(vector) (sample, fraction vector) {
		last, beforeLast := s.float(s.offset(n, -1)), s.float(s.offset(n, -2))
		return func(p vector) (vector, vector) {
			p = s.min(s.max(p, s.zero()), last)
			sample := s.unary(s.VCVTTPS2DQ, s.min(p, beforeLast))
			return sample, s.sub(p, s.unary(s.VCVTDQ2PS, sample))
		}
	}
	column, row := axis(w), axis(h)
	blend := func(a, b, fraction vector) vector { return s.fma(a, fraction, s.sub(b, a)) }

	s.each(s.length("dst"), 1, func(c chunk) {
		x := s.unary(s.VCVTDQ2PS, s.binary(s.VPADDD, s.spread(c.index), s.count))
		x0, fx := column(s.add(x, c.load(u)))
		y0, fy := row(s.add(y, c.load(v)))
		at := s.binary(s.VPADDD, s.binary(s.VPMULLD, y0, width), x0)
		across := func(line integer) vector {
			return blend(s.gather(operand.Mem{Base: line}, at), s.gather(operand.Mem{Base: line, Disp: 4}, at), fx)
		}
		c.store(dst, blend(across(src), across(below), fy))
	})
	s.end()
}

// window visits every chunk of every row of the window that the parameters describe.
func window(s *isa, body func(c chunk, packed, src integer)) {
	packed, src := s.base("packed"), s.base("src")
	rows, cols, stride := s.number("rows"), s.number("cols"), s.number("stride")
	s.each(cols, 1, func(c chunk) {
		packed, src := s.copyOf(packed), s.copyOf(src)
		s.repeat(rows, func() {
			body(c, packed, src)
			s.advance(packed, cols)
			s.advance(src, stride)
		})
	})
}

func windowDot(s *isa) {
	s.begin("windowDot", "func(packed, src []float32, rows, cols, stride int) float32")
	sum := s.zero()
	window(s, func(c chunk, packed, src integer) { s.fma(sum, c.load(packed), c.load(src)) })
	s.returnSum(sum)
	s.end()
}

func windowAxpy(s *isa) {
	s.begin("windowAxpy", "func(packed []float32, a float32, src []float32, rows, cols, stride int)")
	a := s.scalar("a")
	window(s, func(c chunk, packed, src integer) { c.store(packed, s.fma(c.load(packed), a, c.load(src))) })
	s.end()
}
