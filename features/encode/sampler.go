package encode

import (
	"math/rand/v2"

	"example.com/kinema/learn/matrix"
)

// A Sampler keeps a bounded sample of a stream of rows, in which every row has the same chance.
// The sample depends on the seed and the order of the rows, but not on how they were batched.
type Sampler struct {
	kept        matrix.Dense
	limit, seen int
	random      *rand.Rand
}

// NewSampler returns a sampler that keeps at most n rows of the given width.
func NewSampler(width, n int, seed uint64) *Sampler {
	return &Sampler{kept: matrix.Dense{Cols: width}, limit: n, random: rand.New(rand.NewPCG(seed, 0))}
}

// Restart makes the sampler as new, with another seed, and keeps its memory.
func (s *Sampler) Restart(seed uint64) {
	room := s.kept.Data[:0]
	*s = *NewSampler(s.kept.Cols, s.limit, seed)
	s.kept.Data = room
}

// Seen returns how many rows have been offered.
func (s *Sampler) Seen() int { return s.seen }

// Add offers rows to the sample, which copies those that it takes.
func (s *Sampler) Add(rows matrix.Dense) {
	mustBeWide(rows, s.kept.Cols)
	for i := range rows.Rows {
		if s.seen++; s.seen <= s.limit {
			s.kept.Append(rows.Row(i))
		} else if at := s.random.IntN(s.seen); at < s.limit {
			copy(s.kept.Row(at), rows.Row(i))
		}
	}
}

// Rows returns the sample, which a later [Sampler.Add] may change.
func (s *Sampler) Rows() matrix.Dense { return s.kept }

func mustBeWide(rows matrix.Dense, width int) {
	if rows.Rows > 0 && rows.Cols != width {
		panic("encode: rows of the wrong width")
	}
}
