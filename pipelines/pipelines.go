// Package pipelines runs Kinema's whole jobs on Apache Beam: [Train], [Retrain], [Evaluate], [Check], [Reconstruct],
// [Summarize], [Kernel], and [Solve] for a problem of one's own. Each takes a request, and an [Execution] that says where it runs.
//
// Whatever a job computes goes into the cache, and what is there is not
// computed again. A run that was interrupted therefore goes on when it is repeated.
//
// A job's files begin with its name. All of them, and both families of classifier, reach
// Beam through driver.go, which extracts, computes kernel blocks and loops over a solver's rounds.
package pipelines

// count returns how many items pass a test.
func count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}
