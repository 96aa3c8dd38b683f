package pska

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

var adaptable = []kernel.Distance{kernel.L1, kernel.Chi2, kernel.L2}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// blobs returns positive rows in overlapping classes. Each class is high in its own columns.
func blobs(seed uint64, n, width, count int) (x [][]float32, classes []int) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		row := make([]float32, width)
		for l := range row {
			row[l] = float32(math.Abs(4 + random.NormFloat64()))
			if l%count == i%count {
				row[l]++
			}
		}
		x, classes = append(x, row), append(classes, i%count)
	}
	return x, classes
}

func sumsOf(d kernel.Distance, a, b, za, zb [][]float32) matrix.Dense {
	sums := matrix.New(len(a), len(b))
	kernel.Block(sums, d, a, b, za, zb)
	return sums
}

func blobProblem(d kernel.Distance, n, width, count int) *Problem {
	x, classes := blobs(1, n, width, count)
	return problemOf(d, x, classes)
}

func denseZ(drops *sparse, width int) [][]float32 {
	z := make([][]float32, len(drops.Ends))
	for i := range z {
		z[i] = slices.Repeat([]float32{1}, width)
		for k, l := range drops.row(i).At {
			z[i][l] -= drops.row(i).By[k]
		}
	}
	return z
}

// equation6 is the objective at a's α and β and any z, written out in float64.
func equation6(s *State, p *Problem, a *adapted, z [][]float32) float64 {
	var total float64
	terms := make([]float32, p.width())
	for i := range p.X {
		for _, v := range z[i] {
			total += s.Price * (1 - float64(v))
		}
		for j := range p.X {
			kernel.Terms(terms, s.Options.Distance, p.X[i], p.X[j])
			var sum float64
			for l, d := range terms {
				sum += float64(z[i][l]) * float64(z[j][l]) * float64(d)
			}
			value := math.Exp(-s.Options.Gamma*sum - a.Beta)
			for k, m := range a.Machines {
				if i == j {
					total += m.Alpha[i] - m.Alpha[i]*m.Alpha[i]/2
				} else {
					total -= p.sign(a.First+k, i) * p.sign(a.First+k, j) * m.Alpha[i] * m.Alpha[j] * value / 2
				}
			}
		}
	}
	return total
}

// eachSetting runs f for every distance, with z shared and not.
func eachSetting(t *testing.T, f func(t *testing.T, o Options)) {
	for _, d := range adaptable {
		for _, shared := range []bool{false, true} {
			t.Run(fmt.Sprint(d, " shared=", shared), func(t *testing.T) { f(t, Options{Distance: d, Shared: shared, Cost: 10}) })
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	eachSetting(t, func(t *testing.T, o Options) {
		p := blobProblem(o.Distance, 24, 6, 3)
		start := must(Start(t.Context(), p, o))
		o.MaxRounds = 1
		moved := must(Train(t.Context(), p, o))
		if moved.Sparsity == 0 {
			t.Fatal("z did not move")
		}
		moved.Kernels[0].Beta += 0.3
		for _, s := range []*State{start, moved} {
			a := &s.Kernels[0]
			a.Stopped = false
			z := denseZ(&a.Drops, p.width())
			for _, i := range s.indexed(p)[0].support {
				views := s.views(p, int(i))
				sub := s.subproblem(p, int(i), views[0], []int32{0, 1, 2, 3, 4, 5})
				u, gradient, prices := make([]float32, 6), make([]float32, 6), slices.Repeat([]float32{sub.price}, 6)
				for l := range u {
					u[l] = 1 - z[i][l]
				}
				sub.evaluate(u, prices, len(sub.weights))
				sub.gradient(gradient, prices, 0, len(sub.weights))
				pulls := s.pulls(p, int(i), views)
				for l, was := range z[i] {
					const h = 1.0 / 256
					z[i][l] = was - h
					want := equation6(s, p, a, z)
					z[i][l] = was + h
					want = (want - equation6(s, p, a, z)) / (2 * h)
					z[i][l] = was
					tolerance := 1e-3 * (math.Abs(want) + s.Price)
					if math.Abs(float64(gradient[l])-want) > tolerance {
						t.Errorf("round %d, entry %d, %d: gradient %g, want %g", s.Rounds, i, l, gradient[l], want)
					}
					if got := s.Price - float64(pulls.Row(0)[l]); s == start && math.Abs(got-want) > tolerance {
						t.Errorf("entry %d, %d: screened gradient %g, want %g", i, l, got, want)
					}
				}
			}
		}
	})
}

func TestAProposalAloneLowersTheObjectiveAtFixedAlpha(t *testing.T) {
	eachSetting(t, func(t *testing.T, o Options) {
		p := blobProblem(o.Distance, 24, 12, 3)
		o.Active = 4
		s := must(Start(t.Context(), p, o))
		a, movers := &s.Kernels[0], 0
		before := equation6(s, p, a, denseZ(&a.Drops, 12))
		for i := range p.X {
			drops, z := s.Propose(p, i).Drops[0], denseZ(&a.Drops, 12)
			if len(drops.At) == 0 {
				continue
			}
			movers++
			for k, l := range drops.At {
				z[i][l] -= drops.By[k]
			}
			if after := equation6(s, p, a, z); after >= before || !a.supports(i) || len(drops.At) > 4 || slices.Min(z[i]) < 0 {
				t.Errorf("sample %d proposes %v, and the objective goes from %g to %g", i, drops, before, after)
			}
		}
		if movers == 0 {
			t.Error("nothing moved")
		}
	})
}

func TestObjectiveNeverRises(t *testing.T) {
	eachSetting(t, func(t *testing.T, o Options) {
		for _, shape := range [][3]int{{60, 3, 2}, {45, 40, 3}} {
			p := blobProblem(o.Distance, shape[0], shape[1], shape[2])
			o.MaxRounds, o.Active, o.Lambda = 20, 16, 0.5
			s := must(Train(t.Context(), p, o))
			last := s.Objectives[s.Rounds]
			if !s.Done() || last >= s.Objectives[0] || !slices.IsSortedFunc(s.Objectives, func(a, b float64) int { return cmp.Compare(b, a) }) {
				t.Errorf("%v: converged %v, objectives %v", shape, s.Converged, s.Objectives)
			}
			var want float64
			for k := range s.Kernels {
				want += equation6(s, p, &s.Kernels[k], denseZ(&s.Kernels[k].Drops, p.width()))
			}
			if math.Abs(last-want) > 1e-3*want {
				t.Errorf("%v: reported objective %g, but Eq. 6 is %g", shape, last, want)
			}
		}
	})
}

func TestADearZStaysAtOne(t *testing.T) {
	p := blobProblem(kernel.L1, 30, 5, 3)
	s := must(Train(t.Context(), p, Options{Lambda: 1e6}))
	if !s.Converged || s.Rounds != 1 || s.Sparsity != 0 {
		t.Errorf("converged %v after %d rounds, with sparsity %g", s.Converged, s.Rounds, s.Sparsity)
	}
	plain := Plain(kernel.L1, s.Options.Gamma, p.X, machinesOn(t, sumsOf(kernel.L1, p.X, p.X, nil, nil), kernel.L1, s.Options.Gamma, p.Classes))
	expectClose(t, must(s.Classifier(p).Decide(t.Context(), p.X)).Data, must(plain.Decide(t.Context(), p.X)).Data, 5e-3)
}

func randomDrops(n, width int, share float64) sparse {
	random := rand.New(rand.NewPCG(2, 0))
	var drops sparse
	for range n {
		var row Drops
		for l := range int32(width) {
			if random.Float64() < share {
				row.add(l, min(1, 2*random.Float32()))
			}
		}
		drops.appendRow(row)
	}
	return drops
}

func expectClose(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for k := range want {
		if !(math.Abs(float64(got[k]-want[k])) <= tolerance) {
			t.Fatalf("value %d is %g, want %g", k, got[k], want[k])
		}
	}
}

func TestSparseCorrectionEqualsDenseReliabilities(t *testing.T) {
	for _, d := range adaptable {
		p, drops := blobProblem(d, 37, 53, 2), randomDrops(37, 53, 0.3)
		z, got := denseZ(&drops, 53), matrix.New(37, 37)
		p.adaptedSums(got, d, &drops)
		expectClose(t, got.Data, sumsOf(d, p.X, p.X, z, z).Data, 1e-4)
	}
}

func exactLeastEigenvalue(m matrix.Dense) float64 {
	data := make([]float64, len(m.Data))
	for k, v := range m.Data {
		data[k] = float64(v)
	}
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(m.Rows, data), false)
	return eigen.Values(nil)[0]
}

func TestBetaMakesAnIndefiniteKernelUsable(t *testing.T) {
	p, drops := blobProblem(kernel.L2, 150, 4, 2), randomDrops(150, 4, 0.3)
	s := must(Start(t.Context(), p, Options{Distance: kernel.L2, Cost: 100}))
	values := matrix.New(150, 150)
	s.fillKernel(values, p, &s.Kernels[0].Drops)
	if beta := betaFor(values); beta != 0 {
		t.Errorf("the plain kernel got β = %g", beta)
	}
	s.fillKernel(values, p, &drops)
	before := exactLeastEigenvalue(values)
	a := adapted{Drops: drops, Beta: betaFor(values), Machines: make([]svm.Solution, 1)}
	if err := s.solveDamped(t.Context(), p, values, &a); err != nil {
		t.Fatal(err)
	}
	if after := exactLeastEigenvalue(values); before > -1 || after < 0 || after > 0.1 {
		t.Errorf("the least eigenvalue went from %g to %g", before, after)
	}
	// The dual is concave again, so another start reaches the same optimum.
	warm := a
	warm.Machines = s.Kernels[0].Machines
	if err := s.solve(t.Context(), p, svm.NewSolver(kernel.Stored(values), 1<<20), &warm); err != nil {
		t.Fatal(err)
	}
	if !a.Machines[0].Converged || math.Abs(a.Objective-warm.Objective) > 1e-4*a.Objective {
		t.Errorf("objectives %g and %g", a.Objective, warm.Objective)
	}
}

func throughGob[T any](t *testing.T, v *T) *T {
	var data bytes.Buffer
	decoded := new(T)
	if err := errors.Join(gob.NewEncoder(&data).Encode(v), gob.NewDecoder(&data).Decode(decoded)); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestCheckpointsChangeNothing(t *testing.T) {
	eachSetting(t, func(t *testing.T, o Options) {
		o.Active, o.MaxRounds = 8, screenEvery+2
		p := blobProblem(o.Distance, 45, 30, 3)
		want, s := must(Train(t.Context(), p, o)), must(Start(t.Context(), p, o))
		for !s.Done() {
			worker, proposals := throughGob(t, s), make([]Proposal, len(p.X))
			for i := len(p.X) - 1; i >= 0; i-- {
				proposal := worker.Propose(p, i)
				proposals[i] = *throughGob(t, &proposal)
			}
			s = throughGob(t, s)
			if err := s.Step(t.Context(), p, proposals); err != nil {
				t.Fatal(err)
			}
		}
		if s.Rounds < 2 || !slices.Equal(s.Objectives, want.Objectives) || !reflect.DeepEqual(s.Classifier(p), want.Classifier(p)) {
			t.Errorf("objectives %v, want %v, or the classifiers differ", s.Objectives, want.Objectives)
		}
	})
}

func TestDegenerateProblemsEnd(t *testing.T) {
	for name, p := range map[string]*Problem{
		"identical rows":  {X: [][]float32{{1, 1}, {1, 1}, {1, 1}}, Classes: []int{0, 1, 0}, Count: 2},
		"two rows":        {X: [][]float32{{0}, {1}}, Classes: []int{0, 1}, Count: 2},
		"an empty class":  {X: [][]float32{{0}, {1}, {3}}, Classes: []int{0, 2, 2}, Count: 3},
		"only one class":  {X: [][]float32{{0}, {1}, {3}}, Classes: []int{1, 1, 1}, Count: 2},
		"enormous values": {X: [][]float32{{0, 3e38}, {1, -3e38}, {3, 0}, {4, 1}}, Classes: []int{0, 1, 0, 1}, Count: 2},
	} {
		p.Sums = kernel.Stored(sumsOf(kernel.L2, p.X, p.X, nil, nil))
		s := must(Train(t.Context(), p, Options{Distance: kernel.L2}))
		if err := s.Classifier(p).Check(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadProblemsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Problem, *Options){
		"at most 8192":     func(p *Problem, _ *Options) { p.X = slices.Repeat(p.X[:1], MaxRows+1) },
		"row 2 holds NaN":  func(p *Problem, _ *Options) { p.X[1][0] = float32(math.NaN()) },
		"row 3 has 1":      func(p *Problem, _ *Options) { p.X[2] = p.X[2][:1] },
		"has class 7":      func(p *Problem, _ *Options) { p.Classes[0] = 7 },
		"must match":       func(p *Problem, _ *Options) { p.X = p.X[1:] },
		"linear":           func(_ *Problem, o *Options) { o.Distance = kernel.Linear },
		"must be positive": func(_ *Problem, o *Options) { o.Lambda = -1 },
		"class weights":    func(_ *Problem, o *Options) { o.Weights = []float64{1} },
	} {
		p, o := blobProblem(kernel.L1, 8, 2, 2), Options{}
		spoil(p, &o)
		if _, err := Train(t.Context(), p, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACancelledStepLeavesTheState(t *testing.T) {
	p := blobProblem(kernel.L1, 20, 4, 2)
	s := must(Start(t.Context(), p, Options{}))
	proposals := make([]Proposal, len(p.X))
	for i := range proposals {
		proposals[i] = s.Propose(p, i)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Step(ctx, p, proposals); !errors.Is(err, context.Canceled) || s.Rounds != 0 || s.Sparsity != 0 {
		t.Errorf("got %v after %d rounds", err, s.Rounds)
	}
	if s.Step(t.Context(), p, proposals[1:]) == nil {
		t.Error("a missing proposal was accepted")
	}
}
