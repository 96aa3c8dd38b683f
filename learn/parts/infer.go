package parts

import (
	"sync"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
)

var scratch = sync.Pool{New: func() any { return new(workspace) }}

// A workspace holds one class's potentials in one frame.
type workspace struct {
	values []float32
	rows   [][]float32

	patches     []float32 // packed, without their gains
	unary, pair matrix.Dense
	// The rest is for sums.
	scaledPair, counts, byLabel, mean []float32
}

// potentials returns a workspace from scratch. Its scores are in units of Indicator, so that the pair weights serve as they are.
func (f *Frame) potentials(v []float32, y int) *workspace {
	m := f.model
	location, prior, pair := m.offsets(y)
	patches, _ := f.proposal(y)
	size, nodes, pairs := m.patchSize(), m.Patches*m.Labels, m.Labels*m.Labels

	s := scratch.Get().(*workspace)
	if need := (m.Patches+1)*size + 2*nodes + 2*pairs; len(s.values) < need {
		s.values = make([]float32, need)
	}
	free := s.values
	take := func(n int) (values []float32) {
		values, free = free[:n], free[n:]
		return values
	}
	s.patches, s.scaledPair, s.counts, s.byLabel, s.mean = take(m.Patches*size), take(pairs), take(pairs), take(nodes), take(size)
	s.unary = matrix.Dense{Rows: m.Patches, Cols: m.Labels, Data: take(nodes)}
	s.pair = matrix.Dense{Rows: m.Labels, Cols: m.Labels, Data: v[pair:][:pairs]}

	s.rows = s.rows[:0]
	for j, p := range patches {
		s.rows = append(s.rows, s.patches[j*size:][:size])
		f.copyPatch(s.rows[j], p)
	}
	for z := range m.Labels {
		s.rows = append(s.rows, v[z*size:])
	}
	simd.DotBlock(s.unary.Data, s.rows[:m.Patches], s.rows[m.Patches:], size)
	for j, p := range patches {
		ratio := p.gain * m.Appearance / m.Indicator
		scores, here := s.unary.Data[j*m.Labels:][:m.Labels], v[location+int(p.bin)*m.Labels:][:m.Labels]
		for z, usual := range v[prior:][:m.Labels] {
			scores[z] = ratio*scores[z] + here[z] + usual
		}
	}
	return s
}

// Argmax implements [latent.Structure].
func (f *Frame) Argmax(v []float32, y int) (latent.Labelling, float32) {
	s := f.potentials(v, y)
	defer scratch.Put(s)
	_, tree := f.proposal(y)
	h, score := tree.Viterbi(s.unary, s.pair)
	return h, f.model.Indicator * score
}

func (s *workspace) sumProduct(tree latent.Tree, unit float32, counts []float32) float32 {
	simd.Affine(s.unary.Data, unit, s.unary.Data, 0)
	simd.Affine(s.scaledPair, unit, s.pair.Data, 0)
	s.pair.Data = s.scaledPair
	return tree.SumProduct(s.unary, s.pair, counts)
}

// LogSum implements [latent.Summable].
func (f *Frame) LogSum(v []float32, y int) float32 {
	s := f.potentials(v, y)
	defer scratch.Put(s)
	_, tree := f.proposal(y)
	return s.sumProduct(tree, f.model.Indicator, nil)
}

// AddMean implements [latent.Summable]. It is [Frame.Add] with a probability in place of each label.
func (f *Frame) AddMean(dst, v []float32, y int, a float32) {
	m, s := f.model, f.potentials(v, y)
	defer scratch.Put(s)
	location, prior, pair := m.offsets(y)
	patches, tree := f.proposal(y)
	s.sumProduct(tree, m.Indicator, s.counts)

	unit, size := a*m.Indicator, m.patchSize()
	for j, p := range patches {
		shares := s.unary.Row(j)
		simd.Axpy(dst[location+int(p.bin)*m.Labels:][:m.Labels], unit, shares)
		simd.Axpy(dst[prior:][:m.Labels], unit, shares)
		simd.Affine(shares, p.gain, shares, 0)
	}
	matrix.Transpose(s.byLabel, s.unary)
	for z := range m.Labels {
		simd.Filter(s.mean, s.patches, size, s.byLabel[z*m.Patches:][:m.Patches])
		simd.Axpy(dst[z*size:][:size], a*m.Appearance, s.mean)
		for other := range m.Labels {
			dst[pair+z*m.Labels+other] += unit / 2 * (s.counts[z*m.Labels+other] + s.counts[other*m.Labels+z])
		}
	}
}
