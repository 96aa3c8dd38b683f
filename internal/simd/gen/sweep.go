package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unroll is how many vectors a loop takes at once when it needs to hide latency.
const unroll = 4

// chunk is one vector's worth of the arrays that a loop sweeps.
type chunk struct {
	s     *isa
	index integer      // of the first element of the first chunk in this step
	nth   int          // among the chunks in this step
	mask  reg.Register // the lanes that exist; nil for all
}

func (c chunk) address(array integer) operand.Mem {
	return operand.Mem{Base: array, Index: c.index, Scale: 4, Disp: 4 * c.nth * c.s.lanes}
}

// load reads the chunk of an array. Lanes past the end are zero.
func (c chunk) load(array integer) vector {
	v := c.s.vec()
	switch {
	case c.mask == nil:
		c.s.VMOVUPS(c.address(array), v)
	case c.s.wide():
		c.s.VMOVUPS_Z(c.address(array), c.mask, v)
	case c.s.neon():
		c.s.native("loadFirst")(c.address(array), c.mask, v)
	default:
		c.s.VMASKMOVPS(c.address(array), c.mask, v)
	}
	return v
}

func (c chunk) store(array integer, v vector) {
	switch {
	case c.mask == nil:
		c.s.VMOVUPS(v, c.address(array))
	case c.s.wide():
		c.s.VMOVUPS(v, c.mask, c.address(array))
	case c.s.neon():
		c.s.native("storeFirst")(v, c.mask, c.address(array))
	default:
		c.s.VMASKMOVPS(v, c.mask, c.address(array))
	}
}

// firstLanes returns a mask of the first n lanes. NEON has none, and takes n itself.
func (s *isa) firstLanes(n integer) reg.Register {
	if s.neon() {
		return n
	}
	if !s.wide() {
		mask := s.spread(n)
		s.VPCMPGTD(s.count, mask, mask)
		return mask
	}
	bits, mask := s.GP64(), s.K()
	s.MOVQ(operand.I32(-1), bits)
	s.BZHIQ(n, bits, bits)
	s.KMOVW(bits.As32(), mask)
	return mask
}

// steps emits a loop that runs body and adds step to index, while index+step is at most n.
func (s *isa) steps(index, n integer, step int, body func()) {
	top, test := s.label(), s.label()
	s.JMP(operand.LabelRef(test))
	s.Label(top)
	body()
	s.ADDQ(operand.U32(step), index)
	s.Label(test)
	s.CMPQ(s.offset(index, step), n)
	s.JLE(operand.LabelRef(top))
}

func (s *isa) counter() integer {
	index := s.GP64()
	s.XORQ(index, index)
	return index
}

// repeat emits a loop that runs body n times, at least once.
func (s *isa) repeat(n integer, body func()) {
	left, top := s.copyOf(n), s.label()
	s.Label(top)
	body()
	s.DECQ(left)
	s.JG(operand.LabelRef(top))
}

// sweep covers n elements: width vectors a step while they last, then single
// vectors, then a masked one. It calls body once to emit each of those forms.
func (s *isa) sweep(n integer, width int, body func([]chunk)) {
	index := s.counter()
	whole := func(width int) {
		chunks := make([]chunk, width)
		for i := range chunks {
			chunks[i] = chunk{s: s, index: index, nth: i}
		}
		s.steps(index, n, width*s.lanes, func() { body(chunks) })
	}
	if width > 1 {
		whole(width)
	}
	whole(1)
	left, done := s.copyOf(n), s.label()
	s.SUBQ(index, left)
	s.JLE(operand.LabelRef(done))
	body([]chunk{{s: s, index: index, mask: s.firstLanes(left)}})
	s.Label(done)
}

// each is sweep for a body that treats every chunk alike.
func (s *isa) each(n integer, width int, body func(chunk)) {
	s.sweep(n, width, func(chunks []chunk) {
		for _, c := range chunks {
			body(c)
		}
	})
}
