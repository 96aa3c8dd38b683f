package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
)

// lanewise gives the mnemonic and arrangement of the instructions that
// differ from x86's only in name. Go writes their operands in the same order.
var lanewise = map[string]string{
	"VADDPS": "VFADD.S4", "VSUBPS": "VFSUB.S4", "VMULPS": "VFMUL.S4", "VDIVPS": "VFDIV.S4", "VSQRTPS": "VFSQRT.S4",
	"VFMADD231PS": "VFMLA.S4", "VFNMADD231PS": "VFMLS.S4", "VFMADD231PD": "VFMLA.D2",
	"VMAXPS": "VFMAXNM.S4", "VMINPS": "VFMINNM.S4", // these two pass over a NaN in either operand, and x86's only in the first
	"VCVTDQ2PS": "VSCVTF.S4", "VCVTTPS2DQ": "VFCVTZS.S4", "VCVTPS2DQ": "VFCVTNS.S4",
	"VPADDD": "VADD.S4", "VPMULLD": "VMUL.S4", "VPMINUD": "VUMIN.S4",
	"VPSLLD": "VSHL.S4", "VPSRLD": "VUSHR.S4", "VPSLLVD": "VUSHL.S4",
	"VANDPS": "VAND.B16", "VORPS": "VORR.B16", "VXORPS": "VEOR.B16", "VMOVAPS": "VMOV.B16",
	"VUNPCKLPS": "VZIP1.S4", "VUNPCKHPS": "VZIP2.S4", "VUNPCKLPD": "VZIP1.D2", "VUNPCKHPD": "VZIP2.D2",
	"VHADDPS": "VFADDP.S4", "VPHADDD": "VADDP.S4",
}

// vectorForms is integerForms for vector instructions with other operands.
var vectorForms = map[string][]string{
	"VMOVQ":        {"VMOV {0}, {1}.D[0]"},
	"VBROADCASTSS": {"VDUP {0}.S[0], {1}.S4"},
	"VMOVDDUP":     {"VDUP {0}.D[0], {1}.D2"},
	"VCVTPS2PD":    {"VFCVTL {0}.S2, {1}.D2"},
	"VPMOVZXBD":    {"VUXTL {0}.B8, {1}.H8", "VUXTL {1}.H4, {1}.S4"},
	"fmaByLane":    {"VFMLA {0}.S[0], {1}.S4, {2}.S4"},
	"pickBytes":    {"VTBL {1}.B16, [{0}.B16], {2}.B16"},
}

// moved is how many bytes an instruction reads or writes, where that is not a whole vector.
var moved = map[string]int{"VMOVSS": 4, "VBROADCASTSS": 4, "VPMOVZXBD": 4, "VMOVDDUP": 8, "VCVTPS2PD": 8}

// vector translates an instruction on vector registers, and reports whether it knew how.
func (t *translator) vector(opcode string, ops []operand.Op) bool {
	if t.memory(opcode, ops) {
		return true
	}
	// NEON computes only on registers.
	ops = slices.Clone(ops)
	for i, op := range ops {
		if _, ok := op.(operand.Mem); ok {
			ops[i] = text(fmt.Sprint("V", spareVector))
			t.move(opcode, op, ops[i])
		}
	}
	switch {
	case opcode == "VXORPS" && ops[0] == ops[1]:
		t.emit("VMOVI $0, %s.B16", name(ops[2]))
	case opcode == "VMOVAPS" && ops[0] == ops[1]:
	case opcode == "VCVTTSS2SIQ":
		t.emit("FCVTZSS %s, %s", asScalar(ops[0]), name(ops[1]))
	case opcode == "VCMPPS":
		t.compare(ops[0].(operand.U8), ops[2], ops[1], ops[3])
	case opcode == "VBLENDVPS":
		t.blend(ops[0], ops[1], ops[2], ops[3])
	case lanewise[opcode] != "":
		t.lanewise(lanewise[opcode], ops...)
	case strings.Contains(opcode, "."):
		t.lanewise(opcode, ops...)
	default:
		return t.fill(vectorForms[opcode], ops)
	}
	return true
}

func (t *translator) lanewise(opcode string, ops ...operand.Op) {
	mnemonic, arrangement, _ := strings.Cut(opcode, ".")
	names := make([]string, len(ops))
	for i, op := range ops {
		names[i] = name(op)
		if _, constant := op.(operand.Constant); !constant {
			names[i] += "." + arrangement
		}
	}
	t.emit("%s %s", mnemonic, strings.Join(names, ", "))
}

func (t *translator) compare(predicate operand.U8, a, b, mask operand.Op) {
	switch {
	case predicate == whereLess:
		t.lanewise("VFCMGT.S4", a, b, mask)
	case predicate == whereAtMost:
		t.lanewise("VFCMGE.S4", a, b, mask)
	case predicate == whereAtLeast:
		t.lanewise("VFCMGE.S4", b, a, mask)
	case predicate == whereNumber && a == b:
		t.lanewise("VFCMEQ.S4", a, a, mask)
	default:
		panic("a comparison has no translation")
	}
}

// blend picks the form that overwrites the operand which is in v already.
func (t *translator) blend(mask, yes, no, v operand.Op) {
	switch v {
	case no:
		t.lanewise("VBIT.B16", mask, yes, v)
	case yes:
		t.lanewise("VBIF.B16", mask, no, v)
	case mask:
		t.lanewise("VBSL.B16", no, yes, v)
	default:
		t.lanewise("VMOV.B16", mask, v)
		t.lanewise("VBSL.B16", no, yes, v)
	}
}

// asScalar returns the name that a vector register has in loads, stores and scalar instructions.
func asScalar(v operand.Op) string { return "F" + name(v)[1:] }

// move loads or stores the bytes that an instruction moves. A load zeroes the rest of the register.
func (t *translator) move(opcode string, from, to operand.Op) {
	size := moved[opcode]
	place := func(op operand.Op) string {
		if m, ok := op.(operand.Mem); ok {
			return t.address(m, size)
		}
		return asScalar(op)
	}
	t.emit("%s %s, %s", map[int]string{4: "FMOVS", 8: "FMOVD", 0: "FMOVQ"}[size], place(from), place(to))
}

// memory translates an instruction whose job is to load or store, and reports whether it was one.
func (t *translator) memory(opcode string, ops []operand.Op) bool {
	switch opcode {
	case "VMOVUPS", "VMOVUPD", "VMOVSS":
		t.move(opcode, ops[0], ops[1])
	case "VBROADCASTSS":
		m, ok := ops[0].(operand.Mem)
		if !ok || isParameter(m) {
			return false
		}
		t.emit("VLD1R (%s), [%s.S4]", t.pointer(m), name(ops[1]))
	case "VINSERTPS": // in place, from memory
		t.emit("VLD1 (%s), %s.S[%d]", t.pointer(ops[1].(operand.Mem)), name(ops[3]), ops[0].(operand.U8)>>4)
	case "VEXTRACTPS":
		t.emit("VST1 %s.S[%d], (%s)", name(ops[1]), ops[0], t.pointer(ops[2].(operand.Mem)))
	case "PREFETCHT1":
		t.emit("PRFM (%s), PLDL2KEEP", t.pointer(ops[0].(operand.Mem)))
	case "gather":
		t.gather(ops[0].(operand.Mem), name(ops[1]), ops[2])
	case "loadFirst":
		t.firstLanes(name(ops[1]), ops[0].(operand.Mem), ops[2], "%[1]s (%[3]s), %[2]s", "VLD1 (%[2]s), %[1]s.S[2]")
	case "storeFirst":
		t.firstLanes(name(ops[1]), ops[2].(operand.Mem), ops[0], "%[1]s %[2]s, (%[3]s)", "VST1 %[1]s.S[2], (%[2]s)")
	default:
		return false
	}
	return true
}

// firstLanes moves 1 to 4 lanes, by the bits of their count n, since NEON has no masks. It touches no other memory.
func (t *translator) firstLanes(n string, m operand.Mem, v operand.Op, move, moveThird string) {
	at := t.pointer(m)
	t.emit(move, "FMOVS", asScalar(v), at)
	t.emit("TBZ $2, %s, 2(PC)", n)
	t.emit(move, "FMOVQ", asScalar(v), at)
	t.emit("TBZ $1, %s, 5(PC)", n)
	t.emit(move, "FMOVD", asScalar(v), at)
	t.emit("TBZ $0, %s, 3(PC)", n)
	t.emit("ADD $8, %s, %s", at, spareInteger)
	t.emit(moveThird, name(v), spareInteger)
}

// gather loads a lane at a time.
func (t *translator) gather(from operand.Mem, index string, v operand.Op) {
	var indices [neonLanes]string
	for lane := range indices {
		indices[lane] = t.derive("VMOV %s.S[%d]", index, lane)
	}
	base := name(from.Base)
	if from.Disp != 0 {
		base = t.derive("ADD $%d, %s", from.Disp, base)
	}
	t.emit("FMOVS (%s)(%s<<2), %s", base, indices[0], asScalar(v))
	for lane := 1; lane < neonLanes; lane++ {
		t.emit("ADD %s<<2, %s, %s", indices[lane], base, spareInteger)
		t.emit("VLD1 (%s), %s.S[%d]", spareInteger, name(v), lane)
	}
}
