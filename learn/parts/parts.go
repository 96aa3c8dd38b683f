// Package parts is the hidden part model of Wang and Mori (CVPR 2009, Sec. 3.2), as a
// [latent.Summable]: salient patches of an image each take a hidden part label, and a tree joins them.
//
// Of Eq. 1's four potentials, the root filter w₀ is the solver's. The latent weights are, in order:
//
//	w₁  labels × patch values       a part label's appearance
//	w₁  location bins × labels      and where it is found
//	w₂  classes × labels            a class's part labels
//	w₃  classes × labels × labels   and the pairs of them along its tree's edges; symmetric
package parts

import (
	"errors"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/latent"
)

// Model is the part model's shape. It holds no weights.
type Model struct {
	// An image is Height × Width × Channels, the last varying fastest.
	Height   int `json:"height"`
	Width    int `json:"width"`
	Channels int `json:"channels"`
	// Classes is the number of classes, and Labels the number of part labels.
	Classes int `json:"classes"`
	Labels  int `json:"labels"`
	// Each class proposes Patches squares, of Side × Side cells, in an image.
	Patches int `json:"patches"`
	Side    int `json:"side"`
	// Bin is the side of a location bin, in cells.
	Bin int `json:"bin"`
	// A patch is divided by its length plus Soft. The root filter is linear in the image, so
	// it is the patches' shape, apart from their strength, that has something to add.
	Soft float32 `json:"soft"`
	// Appearance then multiplies its values, and Indicator is the value of every other
	// feature. They set how strongly the parts are regularised beside the root filter.
	Appearance float32 `json:"appearance"`
	Indicator  float32 `json:"indicator"`
}

// Limit is the most part labels, and the most patches, that a model may have.
const Limit = 64

// Check returns an error if the shape is impossible.
func (m *Model) Check() error {
	switch {
	case m.Labels < 1 || m.Labels > Limit || m.Patches < 1 || m.Patches > Limit:
		return errors.New("a part model has 1 to 64 part labels and patches")
	case m.Classes < 1 || m.Channels < 1 || m.Bin < 1 || m.Side < 1 || m.Side > min(m.Width, m.Height):
		return errors.New("the part model's sizes do not fit together")
	case !(min(m.Soft, m.Appearance, m.Indicator) > 0):
		return errors.New("the part model's scales must be positive")
	}
	return nil
}

func (m *Model) patchSize() int  { return m.Side * m.Side * m.Channels }
func (m *Model) binsAcross() int { return (m.Width-m.Side)/m.Bin + 1 }
func (m *Model) bins() int       { return m.binsAcross() * ((m.Height-m.Side)/m.Bin + 1) }

// Size returns the number of latent weights.
func (m *Model) Size() int { return m.Labels * (m.patchSize() + m.bins() + m.Classes*(1+m.Labels)) }

// offsets says where in the latent weights one class finds its potentials. Appearance is at 0.
func (m *Model) offsets(y int) (location, prior, pair int) {
	location = m.Labels * m.patchSize()
	priors := location + m.Labels*m.bins()
	pairs := priors + m.Labels*m.Classes
	return location, priors + y*m.Labels, pairs + y*m.Labels*m.Labels
}

// Frame is one image with the patches that each class proposes in it. It is a [latent.Structure]
// whose labellings hold one part label for each of the class's patches.
type Frame struct {
	model *Model
	image []float32
	// These have [Model.Patches] entries for each class in turn.
	patches []patch
	trees   latent.Tree
}

// A patch is a window on the image, not a copy.
type patch struct {
	corner int32   // its top left cell
	bin    int32   // its location bin
	gain   float32 // what its values are multiplied by
}

func (f *Frame) proposal(y int) ([]patch, latent.Tree) {
	n := f.model.Patches
	return f.patches[y*n:][:n], f.trees[y*n:][:n]
}

// window returns the image from the patch's first value.
func (f *Frame) window(p patch) []float32 { return f.image[int(p.corner)*f.model.Channels:] }

// copyPatch packs the patch's values, without their gain, into dst.
func (f *Frame) copyPatch(dst []float32, p patch) {
	m, src := f.model, f.window(p)
	cols, stride := m.Side*m.Channels, m.Width*m.Channels
	for r := range m.Side {
		copy(dst[r*cols:][:cols], src[r*stride:])
	}
}

// Score implements [latent.Structure].
func (f *Frame) Score(v []float32, y int, h latent.Labelling) float32 {
	m := f.model
	location, prior, pair := m.offsets(y)
	patches, tree := f.proposal(y)
	size, cols, stride := m.patchSize(), m.Side*m.Channels, m.Width*m.Channels
	var appearance, indicators float32
	for j, label := range h {
		z, p := int(label), patches[j]
		appearance += p.gain * simd.WindowDot(v[z*size:], f.window(p), m.Side, cols, stride)
		indicators += v[location+int(p.bin)*m.Labels+z] + v[prior+z]
		if j > 0 {
			indicators += v[pair+z*m.Labels+int(h[tree[j]])]
		}
	}
	return m.Appearance*appearance + m.Indicator*indicators
}

// Add implements [latent.Structure]. An edge has no direction, so it adds half to each order of its pair.
func (f *Frame) Add(v []float32, y int, h latent.Labelling, a float32) {
	m := f.model
	location, prior, pair := m.offsets(y)
	patches, tree := f.proposal(y)
	size, cols, stride := m.patchSize(), m.Side*m.Channels, m.Width*m.Channels
	unit := a * m.Indicator
	for j, label := range h {
		z, p := int(label), patches[j]
		simd.WindowAxpy(v[z*size:], a*m.Appearance*p.gain, f.window(p), m.Side, cols, stride)
		v[location+int(p.bin)*m.Labels+z] += unit
		v[prior+z] += unit
		if j > 0 {
			parent := int(h[tree[j]])
			v[pair+z*m.Labels+parent] += unit / 2
			v[pair+parent*m.Labels+z] += unit / 2
		}
	}
}
