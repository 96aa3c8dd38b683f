package hcrf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/combin"

	"example.com/kinema/learn/latent"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/learn/parts"
)

func ExampleTrain() {
	// With no hidden parts this is logistic regression. The value 1 is of class 1 three times in four.
	one := [][]float32{{1}}
	examples := []mmhcrf.Example{{Root: one, Class: 0}, {Root: one, Class: 1}, {Root: one, Class: 1}, {Root: one, Class: 1}}
	state, _ := Train(context.Background(), examples, mmhcrf.Weights{Root: matrix.New(2, 1)}, mmhcrf.Options{Cost: 1000, Tolerance: 1e-3})

	odds := math.Exp(float64(Score(&state.Weights, &examples[0], 1) - Score(&state.Weights, &examples[0], 0)))
	fmt.Printf("%s with odds of %.1f to 1\n", state.Status, odds)
	// Output: converged with odds of 3.0 to 1
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func draw(n int, next func() float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(next())
	}
	return values
}

var shape = &parts.Model{Height: 4, Width: 3, Channels: 2, Classes: 3, Labels: 3, Patches: 4, Side: 2, Bin: 2, Soft: 0.1, Appearance: 0.7, Indicator: 0.3}

// problem returns random images with parts, and random weights.
func problem(seed uint64, n int) ([]mmhcrf.Example, mmhcrf.Weights) {
	const size = 4 * 3 * 2
	random := rand.New(rand.NewPCG(seed, 0))
	proposer := shape.Proposer(matrix.Dense{Rows: 3, Cols: size, Data: draw(3*size, random.Float64)})
	examples := make([]mmhcrf.Example, n)
	w := mmhcrf.Weights{Root: matrix.New(3, size), Latent: make([]float32, shape.Size())}
	copy(w.Root.Data, draw(3*size, func() float64 { return random.NormFloat64() / 4 }))
	for i := range examples {
		image := draw(size, random.Float64)
		image[i%3]++
		examples[i] = mmhcrf.Example{Root: [][]float32{image[:5], image[5:]}, Hidden: proposer.Propose(image), Class: i % 3}
		// A sum of feature vectors has symmetric pair weights, as the solver's have.
		for y := range 3 {
			h := latent.Labelling{random.Int32N(3), random.Int32N(3), random.Int32N(3), random.Int32N(3)}
			examples[i].Hidden.Add(w.Latent, y, h, float32(random.NormFloat64()/2))
		}
	}
	return examples, w
}

// features holds Φ for each example, class and labelling, so that the loss can be had from its definition in float64.
type features [][][][]float64

func enumerate(examples []mmhcrf.Example, w mmhcrf.Weights) features {
	all := make(features, len(examples))
	for i, x := range examples {
		all[i] = make([][][]float64, w.Root.Rows)
		for y := range all[i] {
			for _, labels := range combin.Cartesian(slices.Repeat([]int{shape.Labels}, shape.Patches)) {
				phi := mmhcrf.Weights{Root: matrix.New(w.Root.Rows, w.Root.Cols), Latent: make([]float32, len(w.Latent))}
				copy(phi.Root.Row(y), slices.Concat(x.Root...))
				x.Hidden.Add(phi.Latent, y, latent.Labelling{int32(labels[0]), int32(labels[1]), int32(labels[2]), int32(labels[3])}, 1)
				all[i][y] = append(all[i][y], wide(phi))
			}
		}
	}
	return all
}

func wide(w mmhcrf.Weights) []float64 {
	values := make([]float64, len(flatten(w)))
	convert(values, flatten(w))
	return values
}

func (f features) score(w []float64, i, y int) float64 {
	scores := make([]float64, len(f[i][y]))
	for h, phi := range f[i][y] {
		scores[h] = floats.Dot(w, phi)
	}
	return floats.LogSumExp(scores)
}

func (f features) loss(w []float64) (sum float64) {
	for i := range f {
		scores := []float64{f.score(w, i, 0), f.score(w, i, 1), f.score(w, i, 2)}
		sum += floats.LogSumExp(scores) - scores[i%3]
	}
	return sum
}

func TestLossEqualsBruteForceAndGradientEqualsFiniteDifferences(t *testing.T) {
	for seed, n := range []int{1, 5, batchSize + 3} {
		examples, w := problem(uint64(seed), n)
		all, at, got := enumerate(examples, w), wide(w), must(Evaluate(t.Context(), &w, examples))
		if want := all.loss(at); math.Abs(got.Value-want) > 1e-5*want {
			t.Errorf("the loss is %v, want %v", got.Value, want)
		}
		if got, want := Score(&w, &examples[0], 2), all.score(at, 0, 2); math.Abs(float64(got)-want) > 1e-5 {
			t.Errorf("the score is %v, want %v", got, want)
		}
		for k, slope := range wide(got.Gradient) {
			const step = 1e-5
			above, below := slices.Clone(at), slices.Clone(at)
			above[k], below[k] = at[k]+step, at[k]-step
			if want := (all.loss(above) - all.loss(below)) / (2 * step); math.Abs(slope-want) > 1e-4 {
				t.Errorf("%d examples: weight %d has the slope %v, want %v", n, k, slope, want)
			}
		}
	}
}

func TestReplayFollowsAnUnbrokenRunOfGonum(t *testing.T) {
	const cost, steps = 2, 3 * memory
	examples, first := problem(1, 30)
	loss := func(x []float64) Loss {
		w := must(Start(first, mmhcrf.Options{})).Weights
		convert(w.Root.Data, x[:len(w.Root.Data)])
		convert(w.Latent, x[len(w.Root.Data):])
		return must(Evaluate(t.Context(), &w, examples))
	}
	want := must(optimize.Minimize(optimize.Problem{
		Func: func(x []float64) float64 { return floats.Dot(x, x)/2 + cost*loss(x).Value },
		Grad: func(gradient, x []float64) { floats.AddScaledTo(gradient, x, cost, wide(loss(x).Gradient)) },
	}, wide(first), &optimize.Settings{MajorIterations: steps},
		&optimize.LBFGS{Store: memory, Linesearcher: &optimize.MoreThuente{DecreaseFactor: sufficient}}))

	got := must(Train(t.Context(), examples, first, mmhcrf.Options{Cost: cost, Tolerance: 1e-9, MaxRounds: want.FuncEvaluations}))
	if distance := floats.Distance(wide(got.Weights), want.X, 2); got.Status != mmhcrf.RoundLimit || len(got.Outer) != steps || distance > 1e-3 {
		t.Errorf("%s after %d steps, %v from where gonum is after %d", got.Status, len(got.Outer), distance, steps)
	}
}

func TestCheckpointsChangeNothingAndStaySmall(t *testing.T) {
	examples, first := problem(2, 40)
	options := mmhcrf.Options{Cost: 30, Tolerance: 1e-3}
	want, state := must(Train(t.Context(), examples, first, options)), must(Start(first, options))
	for state.Status == mmhcrf.Running {
		data := must(state.MarshalBinary())
		state = new(State)
		if err := state.UnmarshalBinary(data); err != nil || state.descent.Points.Rows > memory+1 {
			t.Fatal(err, state.descent.Points.Rows)
		}
		if err := state.Step(must(Evaluate(t.Context(), &state.Weights, examples))); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(state, want) || want.Status != mmhcrf.Converged || want.Rounds == len(want.Outer) {
		t.Errorf("got %+v, want %+v, with some trials refused", state.Report, want.Report)
	}
}

func TestGapBoundsTheConvexProblem(t *testing.T) {
	examples, first := problem(3, 60)
	for i := range examples {
		examples[i].Hidden = nil
	}
	objective := func(tolerance float64) (mmhcrf.Status, float64) {
		s := must(Train(t.Context(), examples, first, mmhcrf.Options{Cost: 5, Tolerance: tolerance}))
		w := flatten(s.Weights)
		return s.Status, dot(w, w)/2 + 5*must(Evaluate(t.Context(), &s.Weights, examples)).Value
	}
	stalled, least := objective(1e-300)
	if converged, got := objective(0.01); stalled != Stalled || converged != mmhcrf.Converged || got < least || got*0.99 > least {
		t.Errorf("%s at %v, and %s at %v", converged, got, stalled, least)
	}
}

func TestBadProblemsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*mmhcrf.Example){
		"NaN":       func(x *mmhcrf.Example) { x.Root[1][0] = float32(math.NaN()) },
		"class":     func(x *mmhcrf.Example) { x.Class = 3 },
		"size":      func(x *mmhcrf.Example) { x.Root = x.Root[:1] },
		"structure": func(x *mmhcrf.Example) { x.Hidden = must(latent.NewMatching(matrix.New(1, 1), 1)) },
	} {
		examples, first := problem(4, 20)
		spoil(&examples[17])
		if _, err := Train(t.Context(), examples, first, mmhcrf.Options{}); err == nil {
			t.Errorf("a wrong %s was accepted", name)
		}
	}
	examples, first := problem(4, 20)
	if _, err := Train(t.Context(), nil, first, mmhcrf.Options{}); err == nil {
		t.Error("no examples were accepted")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(cancelled, examples, first, mmhcrf.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}
