package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vector  = reg.VecVirtual
	integer = reg.Register
)

// isa hides what differs between AVX2 and AVX-512: register width, masks and gathers.
type isa struct {
	*build.Context
	name  string
	lanes int

	count    operand.Mem // the integers 0, 1, 2, …, one a lane
	declared []string
	labels   int
}

func (s *isa) wide() bool { return s.lanes == 16 }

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
	s.VZEROUPPER()
	s.RET()
}

func (s *isa) base(param string) integer   { return s.Load(s.Param(param).Base(), s.GP64()) }
func (s *isa) length(param string) integer { return s.Load(s.Param(param).Len(), s.GP64()) }
func (s *isa) number(param string) integer { return s.Load(s.Param(param), s.GP64()) }

// scalar returns a float32 parameter in every lane.
func (s *isa) scalar(param string) vector {
	place, err := s.Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	return s.broadcast(place.Addr)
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
	if s.wide() {
		return s.ZMM()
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

func (s *isa) unary(op func(...operand.Op), a operand.Op) vector {
	v := s.vec()
	op(a, v)
	return v
}

// binary returns a op b in a new register.
func (s *isa) binary(op func(...operand.Op), a, b operand.Op) vector {
	v := s.vec()
	op(b, a, v)
	return v
}

func (s *isa) add(a, b vector) vector { return s.binary(s.VADDPS, a, b) }
func (s *isa) sub(a, b vector) vector { return s.binary(s.VSUBPS, a, b) }
func (s *isa) mul(a, b vector) vector { return s.binary(s.VMULPS, a, b) }
func (s *isa) div(a, b vector) vector { return s.binary(s.VDIVPS, a, b) }

// max and min return b where a is NaN.
func (s *isa) max(a, b vector) vector { return s.binary(s.VMAXPS, a, b) }
func (s *isa) min(a, b vector) vector { return s.binary(s.VMINPS, a, b) }

// fma adds a·b to sum and returns it.
func (s *isa) fma(sum, a, b vector) vector {
	s.VFMADD231PS(a, b, sum)
	return sum
}

// gather returns the float32s at the given indices from an address.
func (s *isa) gather(from operand.Mem, index vector) vector {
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
	x, other := s.quarter(sums[0]), s.XMM()
	s.VMOVHLPS(x, x, other)
	s.VADDPS(other, x, x)
	s.VMOVSHDUP(x, other)
	s.VADDSS(other, x, x)
	place, err := s.ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	s.VMOVSS(x, place.Addr)
}

func (s *isa) label() string {
	s.labels++
	return fmt.Sprint("l", s.labels)
}
