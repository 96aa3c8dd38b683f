package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vector  = reg.VecVirtual
	integer = reg.Register
)

// neonLanes is how many float32s a NEON register holds.
const neonLanes = 4

// isa hides what differs between AVX2, AVX-512 and NEON: register width, masks, shuffles and gathers.
type isa struct {
	*build.Context
	name, arch string
	lanes      int
	registers  int // for vectors

	count    operand.Mem // the integers 0, 1, 2, …, one a lane
	declared []string
	labels   int
}

func (s *isa) wide() bool { return s.lanes == 16 }

func (s *isa) neon() bool { return s.arch == "arm64" }

// tileSide is how many rows or vectors the second side of a tile takes, which is as many as the registers allow.
func (s *isa) tileSide() int { return s.registers / 8 }

func (s *isa) symbol(name string) string { return name + strings.ToUpper(s.name) }

func (s *isa) declareCount() {
	s.count = s.StaticGlobal("count")
	s.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := range s.lanes {
		s.AppendDatum(operand.U32(i))
	}
}

// begin opens a function, which end closes.
func (s *isa) begin(name, signature string) {
	s.declared = append(s.declared, name)
	s.labels = 0
	s.Function(s.symbol(name))
	s.Attributes(attr.NOSPLIT)
	s.SignatureExpr(signature)
	s.Pragma("noescape")
}

func (s *isa) end() {
	if !s.neon() {
		s.VZEROUPPER()
	}
	s.RET()
}

func (s *isa) base(param string) integer   { return s.Load(s.Param(param).Base(), s.GP64()) }
func (s *isa) length(param string) integer { return s.Load(s.Param(param).Len(), s.GP64()) }
func (s *isa) number(param string) integer { return s.Load(s.Param(param), s.GP64()) }

// scalar returns a float32 parameter in every lane.
func (s *isa) scalar(param string) vector { return s.broadcast(placeOf(s.Param(param))) }

// placeOf returns the address of a parameter or result.
func placeOf(c gotypes.Component) operand.Mem {
	place, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return place.Addr
}

func (s *isa) copyOf(r integer) integer {
	c := s.GP64()
	s.MOVQ(r, c)
	return c
}

// offset returns r+n in a new register.
func (s *isa) offset(r integer, n int) integer {
	c := s.GP64()
	s.LEAQ(operand.Mem{Base: r, Disp: n}, c)
	return c
}

// advance moves a pointer on by n float32s.
func (s *isa) advance(pointer, n integer) {
	s.LEAQ(operand.Mem{Base: pointer, Index: n, Scale: 4}, pointer)
}

func (s *isa) vec() vector {
	switch {
	case s.wide():
		return s.ZMM()
	case s.neon():
		return s.XMM()
	}
	return s.YMM()
}

func (s *isa) zero() vector {
	v := s.vec()
	s.VXORPS(v, v, v)
	return v
}

func (s *isa) zeros(n int) []vector {
	v := make([]vector, n)
	for i := range v {
		v[i] = s.zero()
	}
	return v
}

func (s *isa) broadcast(from operand.Op) vector {
	v := s.vec()
	s.VBROADCASTSS(from, v)
	return v
}

func (s *isa) broadcastDouble(from operand.Op) vector {
	if s.neon() {
		return s.unary(s.VMOVDDUP, from)
	}
	return s.unary(s.VBROADCASTSD, from)
}

// spread returns the low 32 bits of r in every lane.
func (s *isa) spread(r integer) vector {
	x := s.XMM()
	s.VMOVQ(r, x)
	return s.broadcast(x)
}

// float returns the integer in r as a float32 in every lane.
func (s *isa) float(r integer) vector { return s.unary(s.VCVTDQ2PS, s.spread(r)) }

// one returns 1.0 in every lane.
func (s *isa) one() vector {
	r := s.GP64()
	s.MOVQ(operand.U32(1), r)
	return s.float(r)
}

// gather returns the float32s at the given indices from an address.
func (s *isa) gather(from operand.Mem, index vector) vector {
	if s.neon() {
		return s.binary(s.native("gather"), index, from)
	}
	v := s.zero()
	from = from.Idx(index, 4)
	if s.wide() {
		all := s.K()
		s.KXNORW(reg.K0, reg.K0, all)
		s.VGATHERDPS(from, all, v)
	} else {
		all := s.vec()
		s.VPCMPEQD(v, v, all)
		s.VGATHERDPS(all, from, v)
	}
	// The three registers must differ, and avo would reuse the index's if this were its last use.
	s.VMOVAPS(index, s.vec())
	return v
}

// quarter adds v's groups of four lanes together.
func (s *isa) quarter(v vector) vector {
	if s.neon() {
		return v
	}
	if s.wide() {
		high := s.YMM()
		s.VEXTRACTF32X8(operand.U8(1), v, high)
		s.VADDPS(v.AsY(), high, high)
		v = high
	}
	x := s.XMM()
	if s.wide() {
		s.VEXTRACTF32X4(operand.U8(1), v, x)
	} else {
		s.VEXTRACTF128(operand.U8(1), v, x)
	}
	s.VADDPS(v.AsX(), x, x)
	return x
}

// returnSum returns the sum of every lane of the vectors.
func (s *isa) returnSum(sums ...vector) {
	for _, v := range sums[1:] {
		s.VADDPS(v, sums[0], sums[0])
	}
	x := s.quarter(sums[0])
	if s.neon() {
		s.VHADDPS(x, x, x)
		s.VHADDPS(x, x, x)
	} else {
		other := s.XMM()
		s.VMOVHLPS(x, x, other)
		s.VADDPS(other, x, x)
		s.VMOVSHDUP(x, other)
		s.VADDSS(other, x, x)
	}
	s.VMOVSS(x, placeOf(s.ReturnIndex(0)))
}

func (s *isa) label() string {
	s.labels++
	return fmt.Sprint("l", s.labels)
}
