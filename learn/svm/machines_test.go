package svm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
)

func train(t *testing.T, k matrix.Dense, classes []int, count int, start *Machines, o Options) *Machines {
	t.Helper()
	m, err := NewSolver(kernel.Stored(k), roomy).OneVsAll(t.Context(), classes, count, start, o)
	if err != nil || !m.Converged {
		t.Fatalf("did not converge: %v", err)
	}
	return m
}

func TestTwoClassesShareAMachine(t *testing.T) {
	k := gram(kernel.Linear, [][]float32{{1}, {5}, {9}})
	m := train(t, k, []int{0, 1, 1}, 2, nil, Options{})
	if got := m.Decide(k).Data; !slices.Equal(got, []float32{1, -1, -1, 1, -3, 3}) || !slices.Equal(m.Support(), []int{0, 1}) {
		t.Errorf("decisions %v from rows %v", got, m.Support())
	}
}

func TestAClassMayHaveOneRowOrNone(t *testing.T) {
	x, classes := blobs(60, 5, 3, 0.2)
	const lone, empty = 3, 4
	x[0], classes[0] = []float32{3, 3, 3, 3, 3}, lone
	k := gram(kernel.L2, x)
	decisions := train(t, k, classes, 5, nil, Options{Cost: 10}).Decide(k)
	for i, class := range classes {
		if row := decisions.Row(i); matrix.Argmax(row) != class || row[empty] != -1 {
			t.Fatalf("row %d of class %d: %v", i, class, row)
		}
	}
}

func TestWeightsBoundEachClass(t *testing.T) {
	x, classes := blobs(150, 2, 3, 3)
	m := train(t, gram(kernel.L2, x), classes, 3, nil, Options{Cost: 0.5, Weights: []float64{1, 2, 0}})
	largest := make([]float64, 3)
	for at, c := range m.Coefficients.Data {
		class := classes[at%len(classes)]
		largest[class] = max(largest[class], math.Abs(float64(c)))
	}
	if !slices.Equal(largest, []float64{0.5, 1, 0}) {
		t.Errorf("the largest α of each class: %v", largest)
	}
}

func TestAWarmStartSavesSteps(t *testing.T) {
	x, classes := blobs(300, 50, 3, 3)
	k := gram(kernel.L2, x)
	cold := train(t, k, classes, 3, nil, Options{Cost: 100})
	warm := train(t, k, classes, 3, train(t, k, classes, 3, nil, Options{Cost: 10}), Options{Cost: 100})
	if warm.Iterations > cold.Iterations/2 {
		t.Errorf("%d steps warm and %d cold", warm.Iterations, cold.Iterations)
	}
	if !slices.EqualFunc(warm.Decide(k).Data, cold.Decide(k).Data, func(a, b float32) bool { return max(a-b, b-a) < 0.01 }) {
		t.Error("the decisions differ")
	}
}

func TestValidateDecidesAsMachinesTrainedWithoutTheHeldRows(t *testing.T) {
	for _, count := range []int{2, 5} {
		x, classes := blobs(400, 7, count, 1.5)
		k, o, costs := kernel.Stored(gram(kernel.L2, x)), Options{Tolerance: 1e-5}, []float64{0.5, 8, 2}
		held := slices.DeleteFunc(upTo(len(x)), func(i int) bool { return i%3 != 1 })
		rest := slices.DeleteFunc(upTo(len(x)), func(i int) bool { return i%3 == 1 })
		v, err := NewSolver(k, roomy).Validate(t.Context(), classes, count, held, costs, o)
		if err != nil || !v.Converged {
			t.Fatal("did not converge:", err)
		}
		loose, err := NewSolver(k, roomy).Validate(t.Context(), classes, count, held, costs, Options{Tolerance: looseTolerance})
		if err != nil || !slices.EqualFunc(loose.Decisions[1].Data, v.Decisions[1].Data, func(a, b float32) bool { return max(a-b, b-a) < 0.05 }) {
			t.Errorf("%d classes: a loose tolerance gives other decisions (%v)", count, err)
		}
		among, toHeld := matrix.New(len(rest), len(rest)), matrix.New(len(held), len(rest))
		k.Fill(among, rest, rest)
		k.Fill(toHeld, held, rest)
		for nth, cost := range costs {
			o.Cost = cost
			want := train(t, among, matrix.Pick(classes, rest), count, nil, o).Decide(toHeld)
			if !slices.EqualFunc(v.Decisions[nth].Data, want.Data, func(a, b float32) bool { return max(a-b, b-a) < 1e-3 }) {
				t.Errorf("%d classes at cost %v: the decisions differ", count, cost)
			}
		}
	}
}

func TestOneVsAllRefusesWhatDoesNotFit(t *testing.T) {
	solver := NewSolver(kernel.Stored(matrix.New(2, 2)), roomy)
	if _, err := solver.OneVsAll(t.Context(), []int{0, 2}, 2, nil, Options{}); err == nil {
		t.Error("a class out of range was accepted")
	}
	if _, err := solver.OneVsAll(t.Context(), []int{0, 1}, 2, &Machines{Coefficients: matrix.New(1, 3)}, Options{}); err == nil {
		t.Error("a start with other rows was accepted")
	}
}

func TestCalibrateRecoversTheTemperature(t *testing.T) {
	random, decisions, truth := rand.New(rand.NewPCG(1, 2)), matrix.New(4000, 4), Calibration{Temperature: 0.4}
	classes, probabilities := make([]int, decisions.Rows), make([]float32, decisions.Cols)
	for i := range decisions.Data {
		decisions.Data[i] = float32(random.NormFloat64())
	}
	for i := range classes {
		truth.Probabilities(probabilities, decisions.Row(i))
		for left := random.Float32(); classes[i] < decisions.Cols-1 && left > probabilities[classes[i]]; classes[i]++ {
			left -= probabilities[classes[i]]
		}
	}
	if got := Calibrate(decisions, classes); math.Abs(got.Temperature-truth.Temperature) > 0.03 {
		t.Errorf("got %v, want %v", got, truth)
	}
}

func TestCalibrateIsModestOnLittleEvidence(t *testing.T) {
	for _, c := range []struct {
		classes []int
		want    float64
	}{
		{[]int{1}, 2.0 / 3},
		{slices.Repeat([]int{1}, 8), 0.9},
		{[]int{0, 0, 0}, 0.5},
		{nil, 1 / (1 + math.Exp(-2))},
	} {
		n, got := len(c.classes), []float32{-1, 1}
		Calibrate(matrix.Dense{Rows: n, Cols: 2, Data: slices.Repeat(got, n)}, c.classes).Probabilities(got, got)
		if math.Abs(float64(got[1])-c.want) > 0.006 {
			t.Errorf("classes %v: got %v, want %v", c.classes, got[1], c.want)
		}
	}
}

func TestProbabilitiesSumToOneAndKeepTheWinner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		decisions, scale := make([]float32, 1+random.IntN(8)), math.Pow(10, 60*random.Float64()-30)
		for i := range decisions {
			decisions[i] = float32(scale * random.NormFloat64())
		}
		got, total := make([]float32, len(decisions)), 0.0
		Calibration{Temperature: float64(random.IntN(3))}.Probabilities(got, decisions)
		for _, p := range got {
			total += float64(p)
		}
		if !(math.Abs(total-1) < 1e-6) || matrix.Argmax(got) != matrix.Argmax(decisions) {
			t.Fatalf("%v gives %v", decisions, got)
		}
	}
}
