// Command gen writes the AVX2, AVX-512 and NEON forms of package simd's loops into the
// folder that it is given. It is a module of its own so that users of Kinema do not depend on avo.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

// topics holds what is generated. Each topic has files of its own, and each loop a twin in package simd.
var topics = map[string][]func(*isa){}

func topic(name string, loops ...func(*isa)) { topics[name] = loops }

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: gen FOLDER [TOPIC...]")
	}
	names := os.Args[2:]
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(topics))
	}
	for _, name := range names {
		for _, s := range []*isa{
			{name: "avx2", arch: "amd64", lanes: 8, registers: 16},
			{name: "avx512", arch: "amd64", lanes: 16, registers: 32},
			{name: "neon", arch: "arm64", lanes: neonLanes, registers: 32},
		} {
			if err := generate(s, topics[name], filepath.Join(os.Args[1], name+"_"+s.name+"_"+s.arch)); err != nil {
				log.Fatalf("%s, %s: %v", name, s.name, err)
			}
		}
	}
}

// beyondAVX2 matches the registers that avo hands out, without complaint, once the first 16 are taken.
var beyondAVX2 = regexp.MustCompile(`\b[XY](1[6-9]|[23][0-9])\b`)

func generate(s *isa, loops []func(*isa), base string) error {
	s.Context = build.NewContext()
	s.ConstraintExpr("!purego")
	s.declareCount()
	for _, loop := range loops {
		loop(s)
	}
	file, err := s.Result()
	if err != nil {
		return err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	if s.neon() {
		if err := pass.FunctionPass(translate).Execute(file); err != nil {
			return err
		}
	}
	config := printer.Config{Name: "internal/simd/gen", Pkg: "simd"}
	assembly, err := printer.NewGoAsm(config).Print(file)
	if err != nil {
		return err
	}
	if s.registers == 16 && beyondAVX2.Match(assembly) {
		return errors.New("a loop needs more than 16 vector registers")
	}
	stubs, err := printer.NewStubs(config).Print(file)
	if err != nil {
		return err
	}
	if stubs, err = format.Source(append(stubs, s.table()...)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(base+".s", assembly, 0o644), os.WriteFile(base+".go", stubs, 0o644))
}

// table returns the Go code that enters the loops in their tables of forms.
func (s *isa) table() []byte {
	var b bytes.Buffer
	b.WriteString("\nfunc init() {\n")
	for _, name := range s.declared {
		fmt.Fprintf(&b, "%s[%s] = %s\n", name, s.name, s.symbol(name))
	}
	b.WriteString("}\n")
	return b.Bytes()
}
