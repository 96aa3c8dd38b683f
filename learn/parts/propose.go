package parts

import (
	"context"
	"math"
	"math/rand/v2"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
)

// A Proposer finds salient patches with a trained root filter (Wang and Mori, NIPS 2008).
// It is for one goroutine at a time.
type Proposer struct {
	model   *Model
	filters matrix.Dense // the positive part of each class's root filter
	ones    []float32

	product, energy, rows, sums, values []float32
}

// Proposer returns a proposer whose root filter has one row, shaped as an image, for each class.
func (m *Model) Proposer(root matrix.Dense) *Proposer {
	cells := m.Width * m.Height
	p := &Proposer{
		model: m, filters: matrix.New(root.Rows, root.Cols), ones: make([]float32, m.Side), values: make([]float32, m.patchSize()),
		product: make([]float32, root.Cols), energy: make([]float32, cells),
		rows: make([]float32, cells-(m.Side-1)*m.Width), sums: make([]float32, cells-(m.Side-1)*(m.Width+1)),
	}
	for i, w := range root.Data {
		p.filters.Data[i] = max(w, 0)
	}
	for i := range p.ones {
		p.ones[i] = 1
	}
	return p
}

// Propose finds the patches of an image, none of whose values is negative, and keeps the image. For
// each class it takes the square with the most positive root-filter energy, zeroes it, and repeats.
func (p *Proposer) Propose(image []float32) *Frame {
	m := p.model
	f := &Frame{m, image, make([]patch, m.Classes*m.Patches), make(latent.Tree, m.Classes*m.Patches)}
	width := int32(m.Width)
	for y := range m.Classes {
		simd.Mul(p.product, p.filters.Row(y), image)
		for cell := range p.energy {
			var sum float32
			for _, e := range p.product[cell*m.Channels:][:m.Channels] {
				sum += e
			}
			p.energy[cell] = sum
		}
		patches, tree := f.proposal(y)
		for j := range patches {
			corner := p.takeBest()
			patches[j] = patch{corner: int32(corner), bin: int32(corner/m.Width/m.Bin*m.binsAcross() + corner%m.Width/m.Bin)}
			f.copyPatch(p.values, patches[j])
			patches[j].gain = 1 / (float32(math.Sqrt(float64(simd.Dot(p.values, p.values)))) + m.Soft)
		}
		copy(tree, latent.SpanningTree(patches, func(a, b patch) float32 {
			dx, dy := a.corner%width-b.corner%width, a.corner/width-b.corner/width
			return float32(dx*dx + dy*dy)
		}))
	}
	return f
}

func (p *Proposer) takeBest() int {
	m := p.model
	simd.Filter(p.rows, p.energy, m.Width, p.ones)
	simd.Filter(p.sums, p.rows, 1, p.ones)
	corner, most := 0, p.sums[0]
	for row := 0; row < len(p.sums); row += m.Width {
		for x, sum := range p.sums[row:][:m.Width-m.Side+1] {
			if sum > most {
				corner, most = row+x, sum
			}
		}
	}
	for r := range m.Side {
		clear(p.energy[corner+r*m.Width:][:m.Side])
	}
	return corner
}

// FirstWeights returns latent weights under which each patch takes the label of its nearest
// k-means centre. The centres come from a sample of the patches that frames[i] has for classes[i].
func (m *Model) FirstWeights(ctx context.Context, frames []*Frame, classes []int, seed uint64) ([]float32, error) {
	const perLabel = 400
	random := rand.New(rand.NewPCG(seed, 0))
	sample := matrix.New(perLabel*m.Labels, m.patchSize())
	for s := range sample.Rows {
		i := random.IntN(len(frames))
		patches, _ := frames[i].proposal(classes[i])
		p, row := patches[random.IntN(len(patches))], sample.Row(s)
		frames[i].copyPatch(row, p)
		simd.Affine(row, p.gain, row, 0)
	}
	found, err := cluster.KMeans(ctx, sample, m.Labels, cluster.Options{Seed: seed})
	if err != nil {
		return nil, err
	}
	// The nearest centre c has the greatest c·x − ½‖c‖².
	v := make([]float32, m.Size())
	for y := range m.Classes {
		_, prior, _ := m.offsets(y)
		for z, centre := range found.Centres.RowViews() {
			simd.Affine(v[z*len(centre):][:len(centre)], 1/m.Appearance, centre, 0)
			v[prior+z] = -simd.Dot(centre, centre) / (2 * m.Indicator)
		}
	}
	return v, nil
}
