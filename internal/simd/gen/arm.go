package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avo knows only x86, so a NEON loop is first built, and given its registers, as an x86 loop on
// vectors of four lanes. It is then translated one instruction at a time: X5 becomes V5, and the
// 16 general registers become R0 to R15. avo never spills; it fails if the registers run out.

// native returns an emitter of an instruction that has no x86 equivalent. The opcode is
// a mnemonic and an arrangement, or one that [translator.vector] knows. The last operand is written.
func (s *isa) native(opcode string) func(...operand.Op) {
	return func(ops ...operand.Op) {
		last := len(ops) - 1
		s.Instruction(&ir.Instruction{Opcode: opcode, Operands: ops, Inputs: ops[:last], Outputs: ops[last:]})
	}
}

// updating is native for an instruction that also reads its last operand.
func (s *isa) updating(opcode string) func(...operand.Op) {
	return func(ops ...operand.Op) {
		s.Instruction(&ir.Instruction{Opcode: opcode, Operands: ops, Inputs: ops, Outputs: ops[len(ops)-1:]})
	}
}

// These registers hold a value within the translation of one instruction.
const (
	spareInteger = "R4" // x86's stack pointer, which avo never hands out
	spareVector  = 31
)

// translator writes one function's arm64 instructions.
type translator struct {
	nodes []ir.Node
	// scratch holds the general registers that x86 lacks, the least recently used first.
	scratch []derived
}

// derived is a register and the instruction, less its destination, whose result it still holds.
type derived struct {
	register, value string
}

// translate replaces a compiled function's x86 instructions by arm64 ones.
func translate(f *ir.Function) error {
	t := new(translator)
	// R18 is the platform's, and those above R26 are Go's.
	for _, n := range []int{16, 17, 19, 20, 21, 22, 23, 24, 25, 26} {
		t.scratch = append(t.scratch, derived{register: fmt.Sprint("R", n)})
	}
	previous := ""
	for _, node := range f.Nodes {
		i, ok := node.(*ir.Instruction)
		if !ok { // a label, which any path may reach
			t.nodes = append(t.nodes, node)
			t.forget("")
			continue
		}
		if (i.IsConditional || i.Opcode == "CMOVQGT") && !slices.Contains(flagSetters, previous) {
			return fmt.Errorf("%s: %s needs flags, which %s does not set on arm64", f.Name, i.Opcode, previous)
		}
		if !t.integer(i.Opcode, i.Operands) && !t.vector(i.Opcode, i.Operands) {
			return fmt.Errorf("%s: %s has no translation", f.Name, i.Opcode)
		}
		for _, r := range i.OutputRegisters() {
			t.forget(name(r))
		}
		previous = i.Opcode
	}
	f.Nodes, f.ISA, f.LocalSize = t.nodes, nil, 0
	return nil
}

// text is an operand that is already written for arm64.
type text string

func (t text) Asm() string { return string(t) }

func (t *translator) emit(format string, args ...any) {
	opcode, operands, found := strings.Cut(encode(fmt.Sprintf(format, args...)), " ")
	i := &ir.Instruction{Opcode: opcode}
	if found {
		i.Operands = []operand.Op{text(operands)}
	}
	t.nodes = append(t.nodes, i)
}

// name returns an operand as arm64 writes it, unless it is an address with an index.
func name(op operand.Op) string {
	switch op := op.(type) {
	case reg.Physical:
		if op.Kind() == reg.KindGP {
			return fmt.Sprint("R", op.PhysicalIndex())
		}
		if op.PhysicalIndex() == spareVector {
			log.Fatal("a NEON loop needs more than 31 vector registers")
		}
		return fmt.Sprint("V", op.PhysicalIndex())
	case operand.Constant:
		var n int64
		if _, err := fmt.Sscanf(op.Asm(), "$%v", &n); err != nil {
			log.Fatal(err)
		}
		return fmt.Sprint("$", n)
	}
	return op.Asm()
}

// derive returns a register that holds the result of an instruction, which it emits unless one already does.
// That is how the loads of an unrolled loop share the arithmetic that x86 does in its addresses.
func (t *translator) derive(format string, args ...any) string {
	value := fmt.Sprintf(format, args...)
	at := slices.IndexFunc(t.scratch, func(d derived) bool { return d.value == value })
	if at < 0 {
		at = 0
		t.emit("%s, %s", value, t.scratch[at].register)
	}
	register := t.scratch[at].register
	t.scratch = append(slices.Delete(t.scratch, at, at+1), derived{register, value})
	return register
}

// forget drops the values that were derived from a register, or all of them if it is "".
func (t *translator) forget(register string) {
	for i, d := range t.scratch {
		words := strings.FieldsFunc(d.value, func(r rune) bool { return strings.ContainsRune(" ,.<", r) })
		if register == "" || slices.Contains(words, register) {
			t.scratch[i].value = ""
		}
	}
}

// shift returns the number of bits by which an address shifts its index.
func shift(m operand.Mem) int { return slices.Index([]uint8{1, 2, 4, 8}, m.Scale) }

func isParameter(m operand.Mem) bool { return m.Base == reg.FramePointer }

// origin returns a register that holds an address less its displacement.
func (t *translator) origin(m operand.Mem) string {
	switch {
	case m.Base == reg.StaticBase:
		return t.derive("MOVD $%s(SB)", m.Symbol)
	case m.Index == nil:
		return name(m.Base)
	}
	return t.derive("ADD %s<<%d, %s", name(m.Index), shift(m), name(m.Base))
}

// address returns the operand of a load or store of size bytes. arm64 takes
// a displacement or an index but not both, and scales an index only by that size.
func (t *translator) address(m operand.Mem, size int) string {
	switch {
	case isParameter(m):
		return m.Asm()
	case m.Index == nil || m.Disp != 0:
		return fmt.Sprintf("%d(%s)", m.Disp, t.origin(m))
	case m.Scale == 1:
		return fmt.Sprintf("(%s)(%s)", name(m.Base), name(m.Index))
	case int(m.Scale) == size:
		return fmt.Sprintf("(%s)(%s<<%d)", name(m.Base), name(m.Index), shift(m))
	}
	return fmt.Sprintf("(%s)(%s)", name(m.Base), t.derive("LSL $%d, %s", shift(m), name(m.Index)))
}

// pointer returns a register that holds an address, for the instructions that take nothing else.
func (t *translator) pointer(m operand.Mem) string {
	if m.Disp == 0 {
		return t.origin(m)
	}
	t.emit("ADD $%d, %s, %s", m.Disp, t.origin(m), spareInteger)
	return spareInteger
}

// flagSetters are the instructions whose translations set the flags.
var flagSetters = []string{"CMPQ", "SUBQ", "DECQ"}

// integerForms translates the instructions that count and branch. {0} stands for the first operand.
var integerForms = map[string][]string{
	"MOVL":    {"MOVD {0}, {1}"},
	"ADDQ":    {"ADD {0}, {1}"},
	"SUBQ":    {"SUBS {0}, {1}"},
	"INCQ":    {"ADD $1, {0}"},
	"DECQ":    {"SUBS $1, {0}"},
	"NEGQ":    {"NEG {0}, {0}"},
	"XORQ":    {"EOR {0}, {1}"},
	"SHRQ":    {"LSR {0}, {1}"},
	"IMULQ":   {"MUL {0}, {1}"},
	"IMUL3Q":  {"MOVD {0}, " + spareInteger, "MUL " + spareInteger + ", {1}, {2}"},
	"CMPQ":    {"CMP {1}, {0}"},
	"CMOVQGT": {"CSEL GT, {0}, {1}, {1}"},
	"JMP":     {"B {0}"},
	"JE":      {"BEQ {0}"},
	"JNE":     {"BNE {0}"},
	"JL":      {"BLT {0}"},
	"JLE":     {"BLE {0}"},
	"JG":      {"BGT {0}"},
	"RET":     {"RET"},
}

// integer translates an instruction on general registers, and reports whether it was one.
func (t *translator) integer(opcode string, ops []operand.Op) bool {
	switch opcode {
	case "MOVQ":
		place := func(op operand.Op) string {
			if m, ok := op.(operand.Mem); ok {
				return t.address(m, 8)
			}
			return name(op)
		}
		t.emit("MOVD %s, %s", place(ops[0]), place(ops[1]))
	case "MOVLQSX":
		t.emit("MOVW %s, %s", t.address(ops[0].(operand.Mem), 4), name(ops[1]))
	case "LEAQ":
		if m := ops[0].(operand.Mem); m.Index != nil && m.Disp == 0 {
			t.emit("ADD %s<<%d, %s, %s", name(m.Index), shift(m), name(m.Base), name(ops[1]))
		} else {
			t.emit("ADD $%d, %s, %s", m.Disp, t.origin(m), name(ops[1]))
		}
	default:
		return t.fill(integerForms[opcode], ops)
	}
	return true
}

// fill emits a translation with its operands put in, and reports whether there was one.
func (t *translator) fill(forms []string, ops []operand.Op) bool {
	for _, line := range forms {
		for i, op := range ops {
			line = strings.ReplaceAll(line, fmt.Sprintf("{%d}", i), name(op))
		}
		t.emit("%s", line)
	}
	return len(forms) > 0
}
