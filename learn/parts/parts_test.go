package parts

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
)

func small() *Model {
	return &Model{Height: 7, Width: 6, Channels: 3, Classes: 2, Labels: 3, Patches: 4, Side: 2, Bin: 2, Soft: 0.1, Appearance: 0.7, Indicator: 0.3}
}

func Example() {
	m := &Model{Height: 4, Width: 4, Channels: 1, Classes: 1, Labels: 2, Patches: 2, Side: 1, Bin: 4, Soft: 1, Appearance: 1, Indicator: 1}
	root := matrix.Dense{Rows: 1, Cols: 16, Data: slices.Repeat([]float32{1}, 16)}
	image := make([]float32, 16)
	image[5], image[14] = 9, 0.25 // a strong patch and a weak one

	v := make([]float32, m.Size())
	v[1], v[2] = 2, 1 // label 1 answers to a patch's strength, and label 0 scores 1 anywhere
	labels, score := m.Proposer(root).Propose(image).Argmax(v, 0)
	fmt.Printf("%v %.1f\n", labels, score)
	// Output: [1 0] 2.8
}

func uniform(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = random.Float32()
	}
	return values
}

func randomFrame(random *rand.Rand, m *Model) *Frame {
	size := m.Height * m.Width * m.Channels
	return m.Proposer(matrix.Dense{Rows: m.Classes, Cols: size, Data: uniform(random, m.Classes*size)}).Propose(uniform(random, size))
}

func TestArgmaxScoreAndAddAgreeWithBruteForce(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 1)), small()
	for range 30 {
		// Weights are sums of feature vectors, as the solver's are.
		v := make([]float32, m.Size())
		for range 20 {
			h := make(latent.Labelling, m.Patches)
			for j := range h {
				h[j] = random.Int32N(int32(m.Labels))
			}
			randomFrame(random, m).Add(v, random.IntN(m.Classes), h, float32(random.NormFloat64()))
		}
		f, y, best := randomFrame(random, m), random.IntN(m.Classes), math.Inf(-1)
		for _, labels := range combin.Cartesian(slices.Repeat([]int{m.Labels}, m.Patches)) {
			h, phi := make(latent.Labelling, m.Patches), make([]float32, m.Size())
			for j, z := range labels {
				h[j] = int32(z)
			}
			f.Add(phi, y, h, 1)
			want := float64(simd.Dot(v, phi))
			if got := float64(f.Score(v, y, h)); math.Abs(got-want) > 1e-4 {
				t.Fatalf("Score is %v, but v·φ is %v", got, want)
			}
			best = max(best, want)
		}
		h, score := f.Argmax(v, y)
		if math.Abs(float64(score)-best) > 1e-4 || math.Abs(float64(f.Score(v, y, h))-best) > 1e-4 {
			t.Fatalf("Argmax gives %v with %v; the best is %v", h, score, best)
		}
	}
}

func TestEachClassProposesItsOwnPatches(t *testing.T) {
	m := small()
	m.Patches = 2
	size := m.Height * m.Width * m.Channels
	root := matrix.New(2, size)
	mark := func(y, corner int, weight float32) {
		for _, cell := range []int{corner, corner + 1, corner + m.Width, corner + m.Width + 1} {
			root.Row(y)[cell*m.Channels+1] = weight
		}
	}
	mark(0, 0, 5)
	mark(0, 34, 1)
	mark(0, 16, -9)
	mark(1, 16, 2)
	mark(1, 24, 1)
	f := m.Proposer(root).Propose(slices.Repeat([]float32{1}, size))
	var corners []int32
	for _, p := range f.patches {
		corners = append(corners, p.corner)
	}
	if want := []int32{0, 34, 16, 24}; !slices.Equal(corners, want) {
		t.Errorf("corners %v, want %v", corners, want)
	}
}

func TestFirstWeightsGiveEachKindOfPatchItsOwnLabel(t *testing.T) {
	m := small()
	size := m.Height * m.Width * m.Channels
	proposer := m.Proposer(matrix.Dense{Rows: 2, Cols: size, Data: slices.Repeat([]float32{1}, 2*size)})
	frames := make([]*Frame, m.Channels)
	for channel := range frames {
		image := make([]float32, size)
		for i := channel; i < size; i += m.Channels {
			image[i] = 1
		}
		frames[channel] = proposer.Propose(image)
	}
	v, err := m.FirstWeights(t.Context(), frames, []int{0, 1, 0}, 1)
	if err != nil {
		t.Fatal(err)
	}
	var labels []int32
	for _, f := range frames {
		h, _ := f.Argmax(v, 1)
		labels = append(labels, slices.Compact(h)...)
	}
	if slices.Sort(labels); !slices.Equal(labels, []int32{0, 1, 2}) {
		t.Errorf("labels %v", labels)
	}
}
