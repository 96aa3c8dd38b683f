package main

import (
	"fmt"
	"regexp"
	"strconv"
)

// encodings holds the instructions that Go's assembler lacks, as it would
// write them, with their bits when the registers m, n and d are all number 0.
var encodings = map[string]uint32{
	"VFADD Vm.S4, Vn.S4, Vd.S4":   0x4e20d400,
	"VFSUB Vm.S4, Vn.S4, Vd.S4":   0x4ea0d400,
	"VFMUL Vm.S4, Vn.S4, Vd.S4":   0x6e20dc00,
	"VFDIV Vm.S4, Vn.S4, Vd.S4":   0x6e20fc00,
	"VFABD Vm.S4, Vn.S4, Vd.S4":   0x6ea0d400,
	"VFADDP Vm.S4, Vn.S4, Vd.S4":  0x6e20d400,
	"VFMAX Vm.S4, Vn.S4, Vd.S4":   0x4e20f400,
	"VFMIN Vm.S4, Vn.S4, Vd.S4":   0x4ea0f400,
	"VFMAXNM Vm.S4, Vn.S4, Vd.S4": 0x4e20c400,
	"VFMINNM Vm.S4, Vn.S4, Vd.S4": 0x4ea0c400,
	"VFCMEQ Vm.S4, Vn.S4, Vd.S4":  0x4e20e400,
	"VFCMGE Vm.S4, Vn.S4, Vd.S4":  0x6e20e400,
	"VFCMGT Vm.S4, Vn.S4, Vd.S4":  0x6ea0e400,
	"VMUL Vm.S4, Vn.S4, Vd.S4":    0x4ea09c00,
	"VUSHL Vm.S4, Vn.S4, Vd.S4":   0x6ea04400,
	"VFMLA Vm.S[0], Vn.S4, Vd.S4": 0x4f801000,
	"VFSQRT Vn.S4, Vd.S4":         0x6ea1f800,
	"VSCVTF Vn.S4, Vd.S4":         0x4e21d800,
	"VFCVTZS Vn.S4, Vd.S4":        0x4ea1b800,
	"VFCVTNS Vn.S4, Vd.S4":        0x4e21a800,
	"VFCVTL Vn.S2, Vd.D2":         0x0e617800,
	"FMOVQ (Rn)(Rm), Fd":          0x3ce06800,
	"FMOVQ Fd, (Rn)(Rm)":          0x3ca06800,
}

var (
	anyRegister = regexp.MustCompile(`\b([VFR])(\d+|[mnd])\b`)
	fieldShifts = map[string]int{"m": 16, "n": 5, "d": 0}
	// patterns finds a key of encodings from its text without the registers' letters.
	patterns = map[string]string{}
)

func init() {
	for pattern := range encodings {
		patterns[anyRegister.ReplaceAllString(pattern, "$1")] = pattern
	}
}

// encode returns an instruction as it is if Go's assembler has it, and otherwise as a commented word.
func encode(instruction string) string {
	pattern, found := patterns[anyRegister.ReplaceAllString(instruction, "$1")]
	if !found {
		return instruction
	}
	word, registers := encodings[pattern], anyRegister.FindAllStringSubmatch(instruction, -1)
	for i, field := range anyRegister.FindAllStringSubmatch(pattern, -1) {
		number, _ := strconv.Atoi(registers[i][2]) // it matched as digits
		word |= uint32(number) << fieldShifts[field[2]]
	}
	return fmt.Sprintf("WORD $%#08x // %s", word, instruction)
}
