package main

import "github.com/mmcloughlin/avo/operand"

func init() { topic("product", product, leaders) }

const (
	// panel is as in ../product.go.
	panel = 64
	// productRows is how many rows a tile takes. With a quarter as many vectors of columns
	// as a vector has lanes, its sums fill three quarters of the registers.
	productRows = 6
)

func product(s *isa) {
	s.begin("product", "func(dst, src, weights []float32, rows, inputs, dstStride, srcStride int)")
	vectors, first, top := s.lanes/4, s.counter(), s.label()
	// row points to a row of the tile. A tile that overhangs repeats the last row.
	row := func(array, stride string, r int) integer {
		at, last := s.offset(first, r), s.offset(s.number("rows"), -1)
		s.CMPQ(at, last)
		s.CMOVQGT(last, at)
		s.IMULQ(s.number(stride), at)
		pointer := s.base(array)
		s.advance(pointer, at)
		return pointer
	}
	s.Label(top)
	var src [productRows]integer
	for r := range src {
		src[r] = row("src", "srcStride", r)
	}
	for column := 0; column < panel; column += vectors * s.lanes {
		at := func(line integer, v int) operand.Mem { return operand.Mem{Base: line, Disp: 4 * (column + v*s.lanes)} }
		weights := s.base("weights")
		load := func() []vector {
			line := make([]vector, vectors)
			for v := range line {
				line[v] = s.unary(s.VMOVUPS, at(weights, v))
			}
			return line
		}
		var sums [productRows][]vector
		for r := range sums {
			sums[r] = load()
		}
		input := s.counter()
		s.repeat(s.number("inputs"), func() {
			s.ADDQ(operand.U32(4*panel), weights)
			line := load()
			for r := range sums {
				x := s.broadcast(operand.Mem{Base: src[r], Index: input, Scale: 4})
				for v, w := range line {
					s.fma(sums[r][v], x, w)
				}
			}
			s.INCQ(input)
		})
		for r := range sums {
			dst := row("dst", "dstStride", r)
			for v, sum := range sums[r] {
				s.VMOVUPS(sum, at(dst, v))
			}
		}
	}
	s.ADDQ(operand.U8(productRows), first)
	s.CMPQ(first, s.number("rows"))
	s.JL(operand.LabelRef(top))
	s.end()
}

func leaders(s *isa) {
	const (
		minusInfinity = 0xff800000
		atLeast       = 0x1d // the comparison GE_OQ
	)
	s.begin("leaders", "func(marks []uint64, x []float32, margin float32) float32")
	x, n, marks, lowest := s.base("x"), s.length("x"), s.base("marks"), s.GP64()
	s.MOVQ(operand.U64(minusInfinity), lowest)
	bests := make([]vector, panel/s.lanes)
	for i := range bests {
		bests[i] = s.spread(lowest)
	}
	panels := func(body func(c chunk)) {
		index := s.counter()
		s.steps(index, n, panel, func() {
			for i := range bests {
				body(chunk{s: s, index: index, nth: i})
			}
		})
	}
	panels(func(c chunk) { s.VMAXPS(bests[c.nth], c.load(x), bests[c.nth]) })
	best := s.largestLane(bests)
	bar := s.sub(best, s.scalar("margin"))
	panels(func(c chunk) {
		bits := s.GP32()
		if s.wide() {
			mask := s.K()
			s.VCMPPS(operand.U8(atLeast), bar, c.load(x), mask)
			s.KMOVW(mask, bits)
			s.MOVW(bits.As16(), operand.Mem{Base: marks})
		} else {
			mask := s.vec()
			s.VCMPPS(operand.U8(atLeast), bar, c.load(x), mask)
			s.VMOVMSKPS(mask, bits)
			s.MOVB(bits.As8(), operand.Mem{Base: marks})
		}
		s.ADDQ(operand.U8(s.lanes/8), marks)
	})
	place, err := s.ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	s.VMOVSS(best.AsX(), place.Addr)
	s.end()
}
