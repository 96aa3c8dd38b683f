package simd

// spinSums is how many independent sums keep a core's multipliers and adders busy.
const spinSums = 12

// Spin multiplies and adds in registers alone, as fast as one core can, and returns how many operations that was.
// It counts them by their own result, two for each lane of each sum and step. Steps are from 1 to a million.
func Spin(steps int) (operations float64) {
	return 2 * float64(spin[active](steps, 1, make([]float32, spinSums)))
}

var spin = forms(spinGo)

// spinGo returns the total of the sums s after each has risen by 1 at every step. It is told that a is 1 only
// when it runs, so that the compiler leaves the multiplications in.
func spinGo(steps int, a float32, s []float32) float32 {
	s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9], s[10], s[11]
	for range steps {
		s0, s1, s2, s3, s4, s5 = s0*a+a, s1*a+a, s2*a+a, s3*a+a, s4*a+a, s5*a+a
		s6, s7, s8, s9, s10, s11 = s6*a+a, s7*a+a, s8*a+a, s9*a+a, s10*a+a, s11*a+a
	}
	return s0 + s1 + s2 + s3 + s4 + s5 + s6 + s7 + s8 + s9 + s10 + s11
}
