package fragment

import (
	"cmp"
	"math"
	"slices"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

const (
	// Matches is how many similar fragments rebuild each query, which is the paper's number.
	Matches = 50
	// Distance is d in the paper's Eq. 3, as in its experiments on video.
	Distance = kernel.L1
	// searchRows is how many fragments are compared with the queries at a time, so that their distances stay in the CPU's cache.
	searchRows = 1024
)

// Match is a fragment that is like a query.
type Match struct {
	// Row is the fragment's place in the search.
	Row int
	// Mirrored is whether it is the fragment's mirror image that is alike.
	Mirrored bool
	// Distance is the sum in Eq. 3.
	Distance float32
}

// Span is the rows from First up to but not including End.
type Span struct{ First, End int }

// A Search finds fragments by the kernel of Eq. 3.
type Search struct {
	// X holds the fragments' vectors, and Z their reliabilities or nil for the plain kernel.
	X, Z [][]float32
	// Mirror is whether a fragment may match as its mirror image.
	Mirror bool
	// Count is how many to find for each query. Zero means [Matches].
	Count int
}

// Nearest returns the nearest fragments to each query, nearest first, on one goroutine. The queries'
// reliabilities z may be nil. So may skip, which has for each query the rows that it must not match.
func (s Search) Nearest(queries, z [][]float32, skip []Span) [][]Match {
	n, count := len(queries), cmp.Or(s.Count, Matches)
	if s.Mirror {
		queries, z = slices.Concat(queries, mirrored(queries)), slices.Concat(z, mirrored(z))
	}
	matches, bounds := make([][]Match, n), slices.Repeat([]float32{math.MaxFloat32}, n)
	memory := make([]float32, len(queries)*searchRows)
	for first := 0; first < len(s.X); first += searchRows {
		end := min(first+searchRows, len(s.X))
		var reliabilities [][]float32
		if s.Z != nil {
			reliabilities = s.Z[first:end]
		}
		sums := matrix.Dense{Rows: len(queries), Cols: end - first, Data: memory[:len(queries)*(end-first)]}
		kernel.Block(sums, Distance, queries, s.X[first:end], z, reliabilities)
		for q := range n {
			// Without mirror images, the two rows are the same.
			straight, reversed := sums.Row(q), sums.Row(q+len(queries)-n)
			for j := range straight {
				m := Match{first + j, reversed[j] < straight[j], min(straight[j], reversed[j])}
				if m.Distance >= bounds[q] || skip != nil && m.Row >= skip[q].First && m.Row < skip[q].End {
					continue
				}
				after, _ := slices.BinarySearchFunc(matches[q], m, func(a, b Match) int {
					return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Row-b.Row)
				})
				if matches[q] = slices.Insert(matches[q], after, m); len(matches[q]) > count {
					matches[q], bounds[q] = matches[q][:count], matches[q][count-1].Distance
				}
			}
		}
	}
	return matches
}

// similarity returns the kernel's value for a match.
func (m Match) similarity(gamma float64) float32 {
	return float32(math.Exp(-gamma * float64(m.Distance)))
}
