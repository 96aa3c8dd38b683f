package kernel

import "example.com/kinema/learn/matrix"

// Held returns the matrix of a [Stored] source, so that a reader need not copy its rows.
func Held(s Source) (matrix.Dense, bool) {
	held, is := s.(stored)
	return held.m, is
}

// Width returns how many terms a source sums for each value that is read: 0 unless it is [OnDemand].
func Width(s Source) int {
	switch s := s.(type) {
	case values:
		return Width(s.Source)
	case *Sparse:
		return s.width
	case *onDemand:
		if len(s.rows.x) > 0 {
			return len(s.rows.x[0])
		}
	}
	return 0
}
