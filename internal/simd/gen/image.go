package main

import "github.com/mmcloughlin/avo/operand"

func init() { topic("image", filter, pickFar, pickNear, warp, windowDot, windowAxpy) }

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

// picks emits a form of Picks.Apply. reader takes a chunk's first samples, and returns what reads them from a row.
func picks(s *isa, name string, reader func(c chunk, first integer) func(row integer) vector) {
	s.begin(name, "func(dst, src []float32, first []int32, weights []float32, taps, rows, stride int)")
	n, stride, taps := s.length("first"), s.number("stride"), s.number("taps")
	s.each(n, 1, func(c chunk) {
		read, dst, src := reader(c, s.base("first")), s.base("dst"), s.base("src")
		s.repeat(s.number("rows"), func() {
			sum, weights, tap := s.zero(), s.base("weights"), s.copyOf(src)
			s.repeat(taps, func() {
				s.fma(sum, c.load(weights), read(tap))
				s.advance(weights, n)
				s.ADDQ(operand.U8(4), tap)
			})
			c.store(dst, sum)
			s.advance(dst, n)
			s.advance(src, stride)
		})
	})
	s.end()
}

func pickFar(s *isa) {
	picks(s, "pickFar", func(c chunk, first integer) func(integer) vector {
		index := c.load(first)
		return func(row integer) vector { return s.gather(operand.Mem{Base: row}, index) }
	})
}

// pickNear loads two vectors from the chunk's first sample on, and shuffles them.
func pickNear(s *isa) {
	picks(s, "pickNear", func(c chunk, first integer) func(integer) vector {
		origin, start := s.unary(s.VCVTDQ2PS, s.broadcast(c.address(first))), s.GP64()
		s.VCVTTSS2SIQ(origin.AsX(), start)
		pick := s.pickOfTwo(s.unary(s.VCVTTPS2DQ, s.sub(s.unary(s.VCVTDQ2PS, c.load(first)), origin)))
		return func(row integer) vector { return pick(element(row, start, 0)) }
	})
}

// pickOfTwo returns a function that picks, for each lane, the value that index names among two vectors in memory.
func (s *isa) pickOfTwo(index vector) func(from operand.Mem) vector {
	if s.wide() {
		return func(from operand.Mem) vector {
			v := s.unary(s.VMOVUPS, from)
			s.VPERMT2PS(from.Offset(4*s.lanes), index, v)
			return v
		}
	}
	if !s.neon() { // AVX2 looks only at an index's low bits, and at a mask's sign
		inSecond := s.binary(s.VPSLLD, index, operand.U8(28))
		return func(from operand.Mem) vector {
			v := s.binary(s.VPERMPS, index, from)
			s.VBLENDVPS(inSecond, s.binary(s.VPERMPS, index, from.Offset(4*s.lanes)), v, v)
			return v
		}
	}
	inFirst := s.where(s.unary(s.VCVTDQ2PS, index), whereLess, s.literal(neonLanes))
	pick := s.permutation(s.binary(s.VANDPS, index, s.literalBits(neonLanes-1)))
	return func(from operand.Mem) vector {
		return inFirst(pick(s.unary(s.VMOVUPS, from)), pick(s.unary(s.VMOVUPS, from.Offset(4*s.lanes))))
	}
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
