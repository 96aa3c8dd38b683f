package main

import "github.com/mmcloughlin/avo/operand"

func init() { topic("product", product, leaders, rank, scatter, collect) }

func product(s *isa) {
	s.begin("product", "func(dst, src, weights []float32, rows, inputs, dstStride, srcStride int)")
	vectors, first, top := s.tileSide(), s.counter(), s.label()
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
	var src [mostRows]integer
	for r := range src {
		src[r] = row("src", "srcStride", r)
	}
	for column := 0; column < panelWidth; column += vectors * s.lanes {
		at := func(line integer, v int) operand.Mem { return operand.Mem{Base: line, Disp: 4 * (column + v*s.lanes)} }
		weights := s.base("weights")
		load := func() []vector {
			line := make([]vector, vectors)
			for v := range line {
				line[v] = s.unary(s.VMOVUPS, at(weights, v))
			}
			return line
		}
		var sums [mostRows][]vector
		for r := range sums {
			sums[r] = load()
		}
		input := s.counter()
		s.repeat(s.number("inputs"), func() {
			s.ADDQ(operand.U32(4*panelWidth), weights)
			line := load()
			for r := range sums {
				add := s.factor(operand.Mem{Base: src[r], Index: input, Scale: 4})
				for v, w := range line {
					add(sums[r][v], w)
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
	s.ADDQ(operand.U8(mostRows), first)
	s.CMPQ(first, s.number("rows"))
	s.JL(operand.LabelRef(top))
	s.end()
}

func leaders(s *isa) {
	const minusInfinity = 0xff800000
	s.begin("leaders", "func(marks []uint64, x []float32, margin float32) float32")
	x, n, marks, lowest := s.base("x"), s.length("x"), s.base("marks"), s.GP64()
	s.MOVQ(operand.U64(minusInfinity), lowest)
	bests := make([]vector, panelWidth/s.lanes)
	for i := range bests {
		bests[i] = s.spread(lowest)
	}
	panels := func(body func(c chunk)) {
		index := s.counter()
		s.steps(index, n, panelWidth, func() {
			for i := range bests {
				body(chunk{s: s, index: index, nth: i})
			}
		})
	}
	panels(func(c chunk) { s.VMAXPS(bests[c.nth], c.load(x), bests[c.nth]) })
	best := s.largestLane(bests)
	bar := s.sub(best, s.scalar("margin"))
	mark := s.marker(marks, bar)
	panels(func(c chunk) { mark(c, c.load(x)) })
	s.VMOVSS(best.AsX(), placeOf(s.ReturnIndex(0)))
	s.end()
}

// marker returns a function that takes a panel's chunks in order, and appends to marks a bit for each lane: whether it reaches bar.
func (s *isa) marker(marks integer, bar vector) func(chunk, vector) {
	if s.neon() {
		return s.neonMarker(marks, bar)
	}
	return func(_ chunk, v vector) {
		bits := s.GP32()
		if s.wide() {
			mask := s.K()
			s.VCMPPS(operand.U8(whereAtLeast), bar, v, mask)
			s.KMOVW(mask, bits)
			s.MOVW(bits.As16(), operand.Mem{Base: marks})
		} else {
			mask := s.vec()
			s.VCMPPS(operand.U8(whereAtLeast), bar, v, mask)
			s.VMOVMSKPS(mask, bits)
			s.MOVB(bits.As8(), operand.Mem{Base: marks})
		}
		s.ADDQ(operand.U8(s.lanes/8), marks)
	}
}

// neonMarker has no instruction that collects a bit from each lane. It shifts the masks of eight
// chunks into one vector, four bits each, keeps bit k of every four in lane k, and adds the lanes.
func (s *isa) neonMarker(marks integer, bar vector) func(chunk, vector) {
	const chunksInWord = 32 / neonLanes
	own := s.binary(s.VPSLLVD, s.literalBits(0x11111111), s.count)
	var earlier vector
	return func(c chunk, v vector) {
		masks := s.vec()
		s.VCMPPS(operand.U8(whereAtLeast), bar, v, masks)
		if c.nth%chunksInWord > 0 {
			s.updating("VSRI.S4")(operand.U8(neonLanes), earlier, masks)
		}
		earlier = masks
		if (c.nth+1)%chunksInWord == 0 {
			word := s.binary(s.VANDPS, masks, own)
			s.VPHADDD(word, word, word)
			s.VPHADDD(word, word, word)
			s.VMOVSS(word, operand.Mem{Base: marks})
			s.ADDQ(operand.U8(4), marks)
		}
	}
}

func rank(s *isa) {
	s.begin("rank", "func(first, second, leader, scores, bias []float32, from float32)")
	one, index := s.one(), s.counter()
	s.steps(index, s.length("first"), s.tileSide()*s.lanes, func() {
		type lanes struct {
			chunk
			first, second, leader vector
		}
		all := make([]lanes, s.tileSide())
		for k := range all {
			c := chunk{s: s, index: index, nth: k}
			all[k] = lanes{c, c.load(s.base("first")), c.load(s.base("second")), c.load(s.base("leader"))}
		}
		scores, bias, row := s.base("scores"), s.base("bias"), s.scalar("from")
		s.repeat(s.length("bias"), func() {
			added := s.broadcast(operand.Mem{Base: bias})
			for _, l := range all {
				score := s.add(l.load(scores), added)
				s.VMOVAPS(s.where(l.first, whereLess, score)(row, l.leader), l.leader)
				s.VMAXPS(l.second, s.min(score, l.first), l.second)
				s.VMAXPS(l.first, score, l.first)
			}
			s.VADDPS(one, row, row)
			s.ADDQ(operand.U8(4), bias)
			s.ADDQ(operand.U32(4*panelWidth), scores)
		})
		for _, l := range all {
			l.store(s.base("first"), l.first)
			l.store(s.base("second"), l.second)
			l.store(s.base("leader"), l.leader)
		}
	})
	s.end()
}

func scatter(s *isa) {
	s.begin("scatter", "func(dst []float32, rows []int, weights, x []float32)")
	rows, weights, x, n := s.base("rows"), s.base("weights"), s.base("x"), s.length("x")
	s.repeat(s.length("rows"), func() {
		dst, skipped, weight := s.base("dst"), s.GP64(), s.broadcast(operand.Mem{Base: weights})
		s.MOVQ(operand.Mem{Base: rows}, skipped)
		s.IMULQ(n, skipped)
		s.advance(dst, skipped)
		s.each(n, 1, func(c chunk) { c.store(dst, s.fma(c.load(dst), weight, c.load(x))) })
		s.ADDQ(operand.U8(8), rows)
		s.ADDQ(operand.U8(4), weights)
	})
	s.end()
}

func collect(s *isa) {
	s.begin("collect", "func(dst, src []float32, rows []int32, weights []float32)")
	dst, n, src := s.base("dst"), s.length("dst"), s.base("src")
	s.sweep(n, 2, func(chunks []chunk) {
		rows, weights, sums := s.base("rows"), s.base("weights"), s.zeros(len(chunks))
		s.repeat(s.length("rows"), func() {
			row, weight := s.GP64(), s.broadcast(operand.Mem{Base: weights})
			s.MOVLQSX(operand.Mem{Base: rows}, row)
			s.IMULQ(n, row)
			s.LEAQ(operand.Mem{Base: src, Index: row, Scale: 4}, row)
			for k, c := range chunks {
				s.fma(sums[k], weight, c.load(row))
			}
			s.ADDQ(operand.U8(4), rows)
			s.ADDQ(operand.U8(4), weights)
		})
		for k, c := range chunks {
			c.store(dst, sums[k])
		}
	})
	s.end()
}
