// Command gen writes the AVX2 and AVX-512 forms of package simd's loops into the
// folder that it is given. It is a module of its own so that users of Kinema do not depend on avo.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

// loops lists what is generated. Each entry has a twin in ../portable.go.
var loops = []func(*isa){
	dot, axpy, affine, mul, mulAdd, widen,
	filter, pickAdd, warp, solve2, rectify,
	windowDot, windowAxpy, maxPlus, dotBlock,
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen FOLDER")
	}
	for _, s := range []*isa{{name: "avx2", lanes: 8}, {name: "avx512", lanes: 16}} {
		if err := generate(s, os.Args[1]); err != nil {
			log.Fatalf("%s: %v", s.name, err)
		}
	}
}

// beyondAVX2 matches the registers that avo hands out, without complaint, once the first 16 are taken.
var beyondAVX2 = regexp.MustCompile(`\b[XY](1[6-9]|[23][0-9])\b`)

func generate(s *isa, folder string) error {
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
	config := printer.Config{Name: "internal/simd/gen", Pkg: "simd"}
	assembly, err := printer.NewGoAsm(config).Print(file)
	if err != nil {
		return err
	}
	if !s.wide() && beyondAVX2.Match(assembly) {
		return errors.New("a loop needs more than 16 vector registers")
	}
	stubs, err := printer.NewStubs(config).Print(file)
	if err != nil {
		return err
	}
	if stubs, err = format.Source(append(stubs, s.table()...)); err != nil {
		return err
	}
	base := filepath.Join(folder, s.name+"_amd64")
	return errors.Join(os.WriteFile(base+".s", assembly, 0o644), os.WriteFile(base+".go", stubs, 0o644))
}

// table returns the Go declaration that gathers the instruction set's loops.
func (s *isa) table() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "\nvar %s = loops{\nname: %[1]q,\nlanes: %d,\n", s.name, s.lanes)
	for _, name := range s.declared {
		fmt.Fprintf(&b, "%s: %s,\n", name, s.symbol(name))
	}
	b.WriteString("}\n")
	return b.Bytes()
}
