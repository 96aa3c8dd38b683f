//go:build unix

// Command bench measures Kinema on public data, beside its peers, and prints the tables of docs/results.md and docs/speed.md.
// 'make accuracy' and 'make bench' set it up. Its argument is a regular expression that picks measurements by name.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"example.com/kinema/internal/simd"
)

// measurements holds what can be measured. Each prints one table.
var measurements = map[string]func(*bench){}

func measure(name string, run func(*bench)) { measurements[name] = run }

// bench is what the measurements share. A failure panics, and main reports it.
type bench struct {
	ctx                                   context.Context
	data, kinema, python, scratch, inputs string
	// rows picks races by their work and input.
	rows      *regexp.Regexp
	withPeers bool
}

func main() {
	b := &bench{ctx: context.Background(), data: os.Getenv("KINEMA_DATA")}
	flag.StringVar(&b.kinema, "kinema", "bin/kinema", "the command to measure")
	flag.StringVar(&b.python, "python", "python3", "a Python with peers/requirements.txt installed")
	rows := flag.String("rows", "", "a regular expression that picks rows of the speed table by their work and input")
	sets := flag.Int("sets", 3, "how many instruction sets the speed table covers, the widest first")
	heat := flag.String("heat", "", "run one topic of the speed table on this instruction set, and print JSON")
	flag.BoolVar(&b.withPeers, "peers", true, "time the peers in a heat")
	flag.StringVar(&b.inputs, "inputs", "", "a `folder` that keeps the inputs which are slow to make (default: a temporary one)")
	flag.Parse()
	b.rows = regexp.MustCompile(*rows)
	log.SetFlags(0)
	if _, err := os.Stat(b.data); err != nil {
		log.Fatal("nothing was measured: set KINEMA_DATA to the folder of public data that docs/results.md describes")
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	b.data, b.scratch = must(filepath.Abs(b.data)), must(os.MkdirTemp("", "kinema-bench-"))
	defer func() { _ = os.RemoveAll(b.scratch) }()
	b.inputs = must(filepath.Abs(cmp.Or(b.inputs, b.scratch)))

	if *heat != "" {
		topics[*heat](b)
		return
	}
	fmt.Printf("%d cores, %s, %s\n", runtime.NumCPU(), simd.Name(), runtime.Version())
	wanted := regexp.MustCompile(flag.Arg(0))
	for _, name := range slices.Sorted(maps.Keys(measurements)) {
		if wanted.MatchString(name) {
			fmt.Printf("\n## %s\n\n", name)
			measurements[name](b)
		}
	}
	if names := slices.DeleteFunc(slices.Sorted(maps.Keys(topics)), func(name string) bool { return !wanted.MatchString(name) }); len(names) > 0 {
		b.speedTable(names, *sets)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (b *bench) path(names ...string) string { return filepath.Join(b.data, filepath.Join(names...)) }

// fresh returns a new, empty folder.
func (b *bench) fresh() string { return must(os.MkdirTemp(b.scratch, "")) }

// shared returns the folder of an input, which only the first instruction set's process has to make.
func (b *bench) shared(name string, fill func(dir string)) string {
	dir := filepath.Join(b.inputs, fmt.Sprintf("%x", name))
	if _, err := os.Stat(dir + ".done"); err != nil {
		check(cmp.Or(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)))
		fill(dir)
		check(os.WriteFile(dir+".done", nil, 0o600))
	}
	return dir
}

func header(columns ...string) {
	fmt.Printf("| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func row(format string, cells ...any) { fmt.Printf("| "+format+" |\n", cells...) }
