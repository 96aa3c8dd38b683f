package pska

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

// spoil adds up to 100 deviations to one entry in 50, with either sign unless the distance is χ².
func spoil(x [][]float32, d kernel.Distance) {
	random := rand.New(rand.NewPCG(5, 0))
	for _, row := range x {
		for l := range row {
			if random.IntN(50) > 0 {
				continue
			}
			wild := 100 * random.Float32()
			if d != kernel.Chi2 && random.IntN(2) == 0 {
				wild = -wild
			}
			row[l] += wild
		}
	}
}

// heldOut trains on the first half of x and returns the accuracy on the rest, without and with the estimate.
func heldOut(t *testing.T, d kernel.Distance, x [][]float32, classes []int) (plain, estimated float64) {
	half := len(x) / 2
	train := x[:half]
	accuracy := func(c *Classifier) (share float64) {
		decisions := must(c.Decide(t.Context(), x[half:]))
		for q, class := range classes[half:] {
			if matrix.Argmax(decisions.Row(q)) == class {
				share += 1 / float64(decisions.Rows)
			}
		}
		return share
	}
	sums := sumsOf(d, train, train, nil, nil)
	gamma := 1 / kernel.Typical(kernel.Stored(sums))
	plain = accuracy(Plain(d, gamma, train, machinesOn(t, sums, d, gamma, classes[:half])))

	n := must(FitNeighbours(t.Context(), d, train, NeighbourOptions{}))
	sums = sumsOf(d, train, train, n.Z.RowViews(), n.Z.RowViews())
	gamma = 1 / kernel.Typical(kernel.Stored(sums))
	return plain, accuracy(n.Classifier(gamma, train, machinesOn(t, sums, d, gamma, classes[:half])))
}

func TestNeighboursWinBackWhatWildValuesCost(t *testing.T) {
	for _, d := range adaptable {
		x, classes := blobs(1, 600, 30, 5)
		clean, cleanEstimated := heldOut(t, d, x, classes)
		spoil(x, d)
		spoilt, spoiltEstimated := heldOut(t, d, x, classes)
		if cleanEstimated < clean-0.015 || spoilt > clean-0.03 || spoiltEstimated < spoilt+(clean-spoilt)*3/4 {
			t.Errorf("%s: clean %.3f, estimated %.3f; spoilt %.3f, estimated %.3f", d, clean, cleanEstimated, spoilt, spoiltEstimated)
		}
	}
}

// Rows that are wild in the same column must not vouch for one another.
func TestWildValuesThatAgreeAreStillBounded(t *testing.T) {
	x, _ := blobs(1, 600, 3, 2)
	const wild = 2 * neighbourCount
	for _, row := range x[:wild] {
		row[1] = -9999
	}
	z := must(FitNeighbours(t.Context(), kernel.L2, x, NeighbourOptions{})).Z.RowViews()
	sums := sumsOf(kernel.L2, x[:wild], x[wild:], z[:wild], z[wild:])
	if most := slices.Max(sums.Data); most > 100 {
		t.Errorf("a wild row is %g from an ordinary one", most)
	}
	for i := range wild {
		if z[i][1] > 1e-6 || min(z[i][0], z[i][2]) < 0.5 {
			t.Errorf("row %v has z = %v", x[i], z[i])
		}
	}
}

func TestQueriesAndTrainingRowsAreTreatedAlike(t *testing.T) {
	x, classes := blobs(1, maxReferences+52, 4, 2)
	spoil(x, kernel.L1)
	n := must(FitNeighbours(t.Context(), kernel.L1, x, NeighbourOptions{}))
	z := n.Z.RowViews()
	values := sumsOf(kernel.L1, x, x, z, z)
	m := machinesOn(t, values, kernel.L1, 0.2, classes)
	c := n.Classifier(0.2, x, m)
	if err := c.Check(); err != nil || c.References != maxReferences || c.Rows.Rows <= maxReferences {
		t.Fatalf("%d references among %d rows; %v", c.References, c.Rows.Rows, err)
	}
	for i := range x {
		if !slices.Contains(n.References, i) { // a reference would be its own neighbour
			row := values.Slice(i, i+1)
			kernel.Exp(row.Data, row.Data, 0.2)
			expectClose(t, must(c.Decide(t.Context(), x[i:i+1])).Data, m.Decide(row).Data, 1e-3)
		}
	}
}

func TestNeighboursTrustDegenerateRows(t *testing.T) {
	for name, x := range map[string][][]float32{
		"one row":         {{1, 2}},
		"identical rows":  slices.Repeat([][]float32{{1, 2}}, 30),
		"constant column": {{1, 7}, {2, 7}, {3, 7}},
		"a rare category": append(slices.Repeat([][]float32{{1, 0, 0}, {0, 1, 0}}, 40), []float32{0, 0, 1}),
	} {
		if z := must(FitNeighbours(t.Context(), kernel.L1, x, NeighbourOptions{})).Z; slices.Min(z.Data) != 1 {
			t.Errorf("%s: z = %v", name, z.Data)
		}
	}
	if _, err := FitNeighbours(t.Context(), kernel.Linear, [][]float32{{1}}, NeighbourOptions{}); err == nil {
		t.Error("the linear kernel was adapted")
	}
}

func TestAnEnormousQueryValueIsLeftOut(t *testing.T) {
	x, classes := blobs(1, 90, 20, 3)
	n := must(FitNeighbours(t.Context(), kernel.L2, x, NeighbourOptions{}))
	c := n.Classifier(0.02, x, machinesOn(t, sumsOf(kernel.L2, x, x, n.Z.RowViews(), n.Z.RowViews()), kernel.L2, 0.02, classes))
	large, enormous := slices.Clone(x[0]), slices.Clone(x[0])
	large[4], enormous[4] = 1e6, 3e38
	decisions := must(c.Decide(t.Context(), [][]float32{large, enormous}))
	expectClose(t, decisions.Row(1), decisions.Row(0), 1e-2)
}
