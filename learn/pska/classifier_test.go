package pska

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

func machinesOn(t *testing.T, sums matrix.Dense, d kernel.Distance, gamma float64, classes []int) *svm.Machines {
	solver := svm.NewSolver(kernel.Values(kernel.Stored(sums), d, gamma), 1<<22)
	return must(solver.OneVsAll(t.Context(), classes, slices.Max(classes)+1, nil, svm.Options{Cost: 1}))
}

func TestPlainEqualsTheMachines(t *testing.T) {
	for _, d := range kernel.Distances {
		for _, count := range []int{2, 3} {
			x, classes := blobs(1, 60, 20, count)
			queries, _ := blobs(2, 70, 20, count)
			m := machinesOn(t, sumsOf(d, x, x, nil, nil), d, 0.03, classes)
			values := sumsOf(d, queries, x, nil, nil)
			if d != kernel.Linear {
				kernel.Exp(values.Data, values.Data, 0.03)
			}
			c := Plain(d, 0.03, x, m)
			expectClose(t, must(c.Decide(t.Context(), queries)).Data, m.Decide(values).Data, 1e-3)
			want := len(m.Support())
			if d == kernel.Linear {
				want = len(m.Bias)
			}
			if err := c.Check(); err != nil || c.Rows.Rows != want {
				t.Errorf("%s: %d rows, want %d; %v", d, c.Rows.Rows, want, err)
			}
		}
	}
}

func TestMarginClassifierIsEquation1(t *testing.T) {
	eachSetting(t, func(t *testing.T, o Options) {
		p := blobProblem(o.Distance, 45, 20, 3)
		s := must(Train(t.Context(), p, o))
		s.Kernels[0].Beta += 0.2
		queries, _ := blobs(2, 9, 20, 3)
		want := matrix.New(len(queries), 3)
		for _, a := range s.Kernels {
			sums := sumsOf(o.Distance, queries, p.X, nil, denseZ(&a.Drops, 20))
			for k, m := range a.Machines {
				for q := range queries {
					score := m.Bias
					for i, sum := range sums.Row(q) {
						score += m.Alpha[i] * p.sign(a.First+k, i) * math.Exp(-s.Options.Gamma*float64(sum)-a.Beta)
					}
					want.Row(q)[a.First+k] = float32(score)
				}
			}
		}
		expectClose(t, must(s.Classifier(p).Decide(t.Context(), queries)).Data, want.Data, 1e-3)
	})
}

// everyKind returns a classifier of each kind, for rows of 20 values.
func everyKind(t *testing.T) map[string]*Classifier {
	p := blobProblem(kernel.L1, 45, 20, 3)
	p.X[0][0] = 100
	sums := sumsOf(kernel.L1, p.X, p.X, nil, nil)
	p.Sums = kernel.Stored(sums)
	m := machinesOn(t, sums, kernel.L1, 0.05, p.Classes)
	all := map[string]*Classifier{
		"plain":      Plain(kernel.L1, 0.05, p.X, m),
		"linear":     Plain(kernel.Linear, 0, p.X, m),
		"neighbours": must(FitNeighbours(t.Context(), kernel.L1, p.X, NeighbourOptions{})).Classifier(0.05, p.X, m),
		"shared":     must(Train(t.Context(), p, Options{Shared: true})).Classifier(p),
	}
	for name := range Methods() {
		all[name] = must(Learn(t.Context(), name, p, Options{})).Classifier(p)
	}
	return all
}

func TestAQueryIsScoredAlone(t *testing.T) {
	queries, _ := blobs(2, batchRows+7, 20, 3)
	queries[3][5] = 80
	for name, c := range everyKind(t) {
		all := must(c.Decide(t.Context(), queries))
		c = throughGob(t, c)
		if err := c.Check(); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for q := range queries {
			if alone := must(c.Decide(t.Context(), queries[q:q+1])); !slices.Equal(alone.Data, all.Row(q)) {
				t.Fatalf("%s: query %d scores %v alone and %v among others", name, q, alone.Data, all.Row(q))
			}
		}
		for _, bad := range [][]float32{make([]float32, 19), slices.Repeat([]float32{float32(math.Inf(1))}, 20)} {
			if _, err := c.Decide(t.Context(), [][]float32{bad}); err == nil {
				t.Errorf("%s: a bad query was scored", name)
			}
		}
	}
}

func TestReliabilitiesAreThoseInUse(t *testing.T) {
	p := blobProblem(kernel.L1, 45, 20, 3)
	queries, _ := blobs(2, 2, 20, 3)
	queries[1][5] = 80
	kinds := everyKind(t)
	if z := must(kinds["plain"].Reliabilities(t.Context(), queries)); z.Rows != 0 {
		t.Errorf("a plain SVM has the reliabilities %v", z)
	}

	c := kinds["neighbours"]
	z := must(c.Reliabilities(t.Context(), queries))
	values := sumsOf(kernel.L1, queries, c.Rows.RowViews(), z.RowViews(), c.Z.RowViews())
	kernel.Exp(values.Data, values.Data, c.Gamma)
	expectClose(t, must(c.Decide(t.Context(), queries)).Data, c.Machines.Decide(values).Data, 1e-4)
	if z.Row(1)[5] > 0.2 || !slices.Equal(must(c.Reliabilities(t.Context(), c.Rows.RowViews())).Data, c.Z.Data) {
		t.Errorf("a spike has z = %g, or the training rows have lost theirs", z.Row(1)[5])
	}

	s := must(Train(t.Context(), p, Options{}))
	ofAll, ofSupport := slices.Repeat([]float32{1}, 45*20), slices.Repeat([]float32{1}, 47*20)
	for _, a := range s.Kernels {
		for k, z := range slices.Concat(denseZ(&a.Drops, 20)...) {
			if ofAll[k] = min(ofAll[k], z); a.supports(k / 20) {
				ofSupport[k] = min(ofSupport[k], z)
			}
		}
	}
	expectClose(t, s.Reliabilities(p).Data, ofAll, 1e-6)
	expectClose(t, must(s.Classifier(p).Reliabilities(t.Context(), slices.Concat(p.X, queries))).Data, ofSupport, 1e-6)
}

func TestADamagedClassifierIsRefusedOrSafe(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	odd := []float32{-1, 0, 0.5, 1, 2, 3, 19, 20, 1e9, 3e38, float32(math.NaN())}
	for name, whole := range everyKind(t) {
		refused := 0
		for range 300 {
			c := throughGob(t, whole)
			arrays := []*matrix.Dense{&c.Rows, &c.Machines.Coefficients, &c.Unreliable, &c.Z, &c.Limits}
			g := cmp.Or(c.Gate, &Gate{Ends: []int{20}, Gammas: []float64{1}})
			arrays = append(arrays, &g.Weights)
			a, small := arrays[random.IntN(len(arrays))], random.IntN(6)-1
			damages := []func(){
				func() { *a = matrix.Dense{} },
				func() { *a = *arrays[random.IntN(len(arrays))] },
				func() { a.Rows, a.Cols = a.Cols, a.Rows },
				func() { a.Rows += small },
				func() { c.References += small },
				func() { c.Machines.Classes = small },
				func() { c.Machines.Bias = c.Machines.Bias[1:] },
				func() { c.Shared, c.Suppressed = !c.Shared, !c.Suppressed },
				func() { c.Selected = a.Data },
				func() { c.Gate, g.Ends[random.IntN(len(g.Ends))] = g, small },
				func() { c.Gate, g.Gammas = g, g.Gammas[1:] },
				func() { c.Gate, g.Centre = g, a.Data },
				func() { c.Distance = []kernel.Distance{"", kernel.Linear, kernel.Chi2}[random.IntN(3)] },
				func() {
					if len(a.Data) > 0 {
						a.Data[random.IntN(len(a.Data))] = odd[random.IntN(len(odd))]
					}
				},
			}
			damages[random.IntN(len(damages))]()
			if c.Check() != nil {
				refused++
				continue
			}
			must(c.Decide(t.Context(), [][]float32{make([]float32, c.Width())}))
			must(c.Reliabilities(t.Context(), [][]float32{make([]float32, c.Width())}))
		}
		if refused < 100 {
			t.Errorf("%s: only %d were refused", name, refused)
		}
	}
}

func TestLargestAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for range 200 {
		values := make([]float32, random.IntN(40))
		for i := range values {
			values[i] = float32(random.IntN(20))
		}
		count, floor := random.IntN(12), float32(random.IntN(20))
		want := slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(v float32) bool { return v <= floor })
		at := largest(values, count, floor)
		got := make([]float32, len(at))
		gather(got, values, at)
		if slices.Sort(got); !slices.IsSorted(at) || !slices.Equal(got, want[max(0, len(want)-count):]) {
			t.Fatalf("the largest %d above %g of %v: got %v", count, floor, values, got)
		}
	}
}
