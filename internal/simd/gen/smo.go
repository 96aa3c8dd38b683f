package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() { topic("smo", smoStep, smoPartner, addFourRows, floor) }

// leastCurvature repeats the constant of package simd.
const leastCurvature = 1e-12

// contest follows the first largest score in each lane. It holds
// indices as negative float32s, so that the first is also the largest.
type contest struct {
	s                      *isa
	best, at, next, stride vector
}

// contest starts a search for a score above floor.
func (s *isa) contest(floor float32) contest {
	first := s.sub(s.zero(), s.unary(s.VCVTDQ2PS, s.count))
	return contest{s, s.literal(floor), s.one(), first, s.literal(-float32(s.lanes))}
}

// enter takes the next chunk's scores.
func (c contest) enter(score vector) {
	c.s.VMOVAPS(c.s.where(c.best, whereLess, score)(c.next, c.at), c.at)
	c.s.VMAXPS(c.best, score, c.best)
	c.s.VADDPS(c.stride, c.next, c.next)
}

// finish returns the winner's index as the function's first result.
func (c contest) finish() {
	s := c.s
	winners := s.where(c.best, whereLess, s.largestLane([]vector{c.best}))(s.literal(-math.MaxFloat32), c.at)
	index := s.GP64()
	s.VCVTTSS2SIQ(s.largestLane([]vector{winners}).AsX(), index)
	s.NEGQ(index)
	s.Store(index, s.ReturnIndex(0))
}

func smoStep(s *isa) {
	s.begin("smoStep", "func(gradient, rise, ki, kj []float32, step float32) int")
	gradient, rise, ki, kj, step := s.base("gradient"), s.base("rise"), s.base("ki"), s.base("kj"), s.scalar("step")
	one, huge, steepest := s.one(), s.literal(math.MaxFloat32), s.contest(-math.MaxFloat32/2)
	s.each(s.length("gradient"), 1, func(c chunk) {
		g := s.fma(c.load(gradient), step, s.sub(c.load(kj), c.load(ki)))
		c.store(gradient, g)
		steepest.enter(s.fma(g, huge, s.sub(c.load(rise), one)))
	})
	steepest.finish()
	s.end()
}

func smoPartner(s *isa) {
	s.begin("smoPartner", "func(gradient, fall, diagonal, ki []float32, gi, kii float32) (j int, gap float32)")
	gradient, fall, diagonal, ki := s.base("gradient"), s.base("fall"), s.base("diagonal"), s.base("ki")
	gi, kii, minusTwo, least := s.scalar("gi"), s.scalar("kii"), s.literal(-2), s.literal(leastCurvature)
	zero, gap, gain := s.zero(), s.zero(), s.contest(0)
	s.each(s.length("gradient"), 1, func(c chunk) {
		slope := s.max(s.mul(s.sub(gi, c.load(gradient)), c.load(fall)), zero)
		s.VMAXPS(gap, slope, gap)
		curvature := s.max(s.fma(s.add(kii, c.load(diagonal)), minusTwo, c.load(ki)), least)
		gain.enter(s.div(s.mul(slope, slope), curvature))
	})
	gain.finish()
	s.VMOVSS(s.largestLane([]vector{gap}).AsX(), placeOf(s.ReturnIndex(1)))
	s.end()
}

// addFourRows covers whole vectors only.
func addFourRows(s *isa) {
	s.begin("addFourRows", "func(dst []float64, rows [][]float32, weights [4]float64)")
	dst, index := s.base("dst"), s.counter()
	rows := s.rowPointers("rows", index, 4)
	weights := make([]vector, len(rows))
	for r := range rows {
		weights[r] = s.broadcastDouble(placeOf(s.Param("weights").Index(r)))
	}
	s.steps(index, s.length("dst"), s.lanes/2, func() {
		at := operand.Mem{Base: dst, Index: index, Scale: 8}
		sum := s.unary(s.VMOVUPD, at)
		for r, row := range rows {
			s.VFMADD231PD(weights[r], s.unary(s.VCVTPS2PD, operand.Mem{Base: row, Index: index, Scale: 4}), sum)
		}
		s.VMOVUPD(sum, at)
	})
	s.end()
}

func floor(s *isa) {
	s.begin("floor", "func(x []float32)")
	x, zero := s.base("x"), s.zero()
	s.each(s.length("x"), 1, func(c chunk) {
		v := c.load(x)
		c.store(x, s.where(v, whereLess, zero)(zero, v))
	})
	s.end()
}
