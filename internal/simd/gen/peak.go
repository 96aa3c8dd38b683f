package main

import "github.com/mmcloughlin/avo/operand"

func init() { topic("peak", spin) }

// spinSums is as in ../peak.go.
const spinSums = 12

func spin(s *isa) {
	s.begin("spin", "func(steps int, a float32, s []float32) float32")
	a, starts, sums := s.scalar("a"), s.base("s"), make([]vector, spinSums)
	for i := range sums {
		sums[i] = s.broadcast(operand.Mem{Base: starts, Disp: 4 * i})
	}
	s.repeat(s.number("steps"), func() {
		for _, sum := range sums {
			s.fma(sum, a, a)
		}
	})
	s.returnSum(sums...)
	s.end()
}
