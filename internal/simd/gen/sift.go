package main

func init() { topic("sift", cappedRoot) }

func cappedRoot(s *isa) {
	s.begin("cappedRoot", "func(dst, x []float32, limit float32)")
	dst, x, limit := s.base("dst"), s.base("x"), s.scalar("limit")
	s.each(s.length("dst"), unroll, func(c chunk) { c.store(dst, s.unary(s.VSQRTPS, s.min(c.load(x), limit))) })
	s.end()
}
