// Package simd holds Kinema's hot loops.
//
// Each loop has a plain Go twin, which is its specification, and AVX2, AVX-512
// and NEON forms that the module in gen writes from one source. The widest that
// the CPU supports is chosen at start-up; GODEBUG=cpu.avx512f=off or the purego
// build tag holds it back. The forms round differently, so results repeat
// exactly only on one instruction set.
//
// The first argument sets the length, and a shorter operand panics. An output
// may be the same slice as an input of an element-wise function, but may not
// overlap an input in any other way.
package simd

//go:generate go run -C gen . ..

// portable is plain Go, the first of an architecture's instruction sets. A CPU that has one has those before it.
const portable = 0

var active = best()

// forms returns a loop's table of forms, which the generated files complete.
func forms[F any](twin F) (table [sets]F) {
	for set := range table {
		table[set] = twin
	}
	return table
}

// Name returns the instruction set in use: "avx512", "avx2", "neon" or "go".
func Name() string { return names[active] }

// Whole rounds a length up to a whole number of vectors, which loops take the most quickly.
func Whole(n int) int { return (n + lanes[active] - 1) / lanes[active] * lanes[active] }

// need panics unless every operand has n elements, since the assembly does not check.
func need(n int, operands ...[]float32) {
	for _, o := range operands {
		if len(o) < n {
			panic("simd: operand too short")
		}
	}
}

// span returns how many elements lie from the first to the last of a strided window.
func span(rows, cols, stride int) int {
	if rows < 1 || cols < 0 || stride < 0 {
		panic("simd: bad window")
	}
	return (rows-1)*stride + cols
}
