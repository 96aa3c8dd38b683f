package main

import "github.com/mmcloughlin/avo/operand"

func init() { topic("block", dotBlock) }

// sliceBytes is the size of a slice header, and so the stride of a [][]float32.
const sliceBytes = 24

// tileCols is how many rows of b a tile takes: their sums fill one 128-bit store.
const tileCols = 4

// tallRows is the most rows of a that AVX-512's registers hold.
const tallRows = 6

// dotBlock works a tile of pairs at a time. A tile that overhangs repeats the last row, and stores only what exists.
func dotBlock(s *isa) {
	s.begin("dotBlock", "func(dst []float32, a, b [][]float32, n int)")
	i, done := s.counter(), s.label()
	if s.wide() {
		// AVX-512 waits for b to come from the level-2 cache, and taller tiles fetch it less often.
		// They go in pairs, which cover three usual tiles, so that no more rows overhang.
		top, rest := s.label(), s.label()
		s.Label(top)
		s.CMPQ(s.offset(i, 2*tallRows), s.length("a"))
		s.JG(operand.LabelRef(rest))
		for range 2 {
			tileRow(s, i, tallRows)
			s.ADDQ(operand.U8(tallRows), i)
		}
		s.JMP(operand.LabelRef(top))
		s.Label(rest)
		s.CMPQ(i, s.length("a"))
		s.JE(operand.LabelRef(done))
	}
	s.while(i, "a", s.tileSide(), func() { tileRow(s, i, s.tileSide()) })
	s.Label(done)
	s.end()
}

func (c chunk) loadEach(arrays []integer) []vector {
	v := make([]vector, len(arrays))
	for i, array := range arrays {
		v[i] = c.load(array)
	}
	return v
}

// tileRow compares some rows of a, starting at i, with every row of b.
func tileRow(s *isa, i integer, rows int) {
	j := s.counter()
	s.while(j, "b", tileCols, func() {
		a, b := s.rowPointers("a", i, rows), s.rowPointers("b", j, tileCols)
		sums := s.zeros(len(a) * len(b))
		s.each(s.number("n"), 1, func(c chunk) {
			xs := c.loadEach(a)
			for col := range b {
				y := c.load(b[col])
				for r, x := range xs {
					s.fma(sums[r*tileCols+col], x, y)
				}
			}
		})
		s.storeTile(sums, i, j)
	})
}

// while runs body and adds step to index until index reaches the length of a slice parameter that is not empty.
func (s *isa) while(index integer, param string, step int, body func()) {
	top := s.label()
	s.Label(top)
	body()
	s.ADDQ(operand.U8(step), index)
	s.CMPQ(index, s.length(param))
	s.JL(operand.LabelRef(top))
}

func (s *isa) rowPointers(param string, first integer, count int) []integer {
	last, headers := s.offset(s.length(param), -1), s.base(param)
	rows := make([]integer, count)
	for r := range rows {
		row := s.offset(first, r)
		s.CMPQ(row, last)
		s.CMOVQGT(last, row)
		s.IMUL3Q(operand.U8(sliceBytes), row, row)
		s.MOVQ(operand.Mem{Base: headers, Index: row, Scale: 1}, row)
		rows[r] = row
	}
	return rows
}

func (s *isa) storeTile(sums []vector, i, j integer) {
	cols, dst, at := s.length("b"), s.base("dst"), s.copyOf(i)
	s.IMULQ(cols, at)
	s.ADDQ(j, at)
	s.advance(dst, at)

	colsLeft, most := s.copyOf(cols), s.GP64()
	s.SUBQ(j, colsLeft)
	s.MOVQ(operand.U32(tileCols), most)
	s.CMPQ(colsLeft, most)
	s.CMOVQGT(most, colsLeft)
	mask := s.firstLanes(colsLeft)

	rowsLeft, done := s.length("a"), s.label()
	s.SUBQ(i, rowsLeft)
	for ; len(sums) > 0; sums = sums[tileCols:] {
		totals := s.quarter(s.transposeSum(sums[:tileCols]))
		switch {
		case s.wide():
			s.VMOVUPS(totals, mask, operand.Mem{Base: dst})
		case s.neon():
			s.native("storeFirst")(totals, mask, operand.Mem{Base: dst})
		default:
			s.VMASKMOVPS(totals, mask.(vector).AsX(), operand.Mem{Base: dst})
		}
		s.advance(dst, cols)
		s.DECQ(rowsLeft)
		s.JE(operand.LabelRef(done))
	}
	s.Label(done)
}

// transposeSum returns a vector in which lane k of each group of four is the sum of that group of v[k].
func (s *isa) transposeSum(v []vector) vector {
	fold := func(low, high func(...operand.Op), a, b vector) vector {
		return s.add(s.binary(low, a, b), s.binary(high, a, b))
	}
	return fold(s.VUNPCKLPD, s.VUNPCKHPD,
		fold(s.VUNPCKLPS, s.VUNPCKHPS, v[0], v[1]), fold(s.VUNPCKLPS, s.VUNPCKHPS, v[2], v[3]))
}
