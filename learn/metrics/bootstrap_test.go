package metrics_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/metrics"
)

func ExampleBootstrap() {
	// Four people's nine clips each are all right.
	groups, ones := slices.Repeat([]string{"ann", "bo", "cy", "di"}, 9), slices.Repeat([]float64{1}, 36)
	fmt.Printf("%.2f\n", metrics.NewBootstrap(groups, 0).Share(ones, ones))
	// Output: {0.76 1.00}
}

// sample is scored rows of three classes, in groups that differ in how hard they are.
type sample struct {
	groups           []string
	truth, predicted []int
	scores           [][]float32
}

func draw(random *rand.Rand, groups, each int, ease, spread float64) (s sample) {
	for g := range groups {
		lead := ease + spread*random.NormFloat64()
		for range each {
			class, scores := random.IntN(3), make([]float32, 3)
			for y := range scores {
				scores[y] = float32(random.NormFloat64())
			}
			scores[class] += float32(lead)
			s.groups, s.truth = append(s.groups, strconv.Itoa(g)), append(s.truth, class)
			s.predicted, s.scores = append(s.predicted, matrix.Argmax(scores)), append(s.scores, scores)
		}
	}
	return s
}

func (s sample) figures() [3]float64 {
	summary := metrics.Summarise(3, s.truth, s.predicted, s.scores)
	return [3]float64{summary.Accuracy, summary.MeanClassAccuracy, summary.MeanAveragePrecision}
}

func (s sample) intervals() (in [3]metrics.Interval) {
	in[0], in[1], in[2] = metrics.NewBootstrap(s.groups, 1).Summary(metrics.Summarise(3, s.truth, s.predicted, s.scores), s.truth, s.predicted, s.scores)
	return in
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const repeats = 200
	for _, c := range []struct {
		groups, each int
		ease, spread float64
	}{{2, 20, 1.5, 1}, {4, 9, 3.5, 1}, {4, 40, 1.5, 1}, {10, 10, 3, 1.5}, {30, 5, 1, 1}, {100, 1, 2, 0}} {
		random := rand.New(rand.NewPCG(1, 1))
		truth := draw(random, 30000, 1, c.ease, c.spread).figures()
		var covered [3]int
		for range repeats {
			for k, in := range draw(random, c.groups, c.each, c.ease, c.spread).intervals() {
				if in.Low <= truth[k] && truth[k] <= in.High {
					covered[k]++
				}
			}
		}
		t.Logf("%+v: %.3f covered %v times in %d", c, truth, covered, repeats)
		if slices.Min(covered[:]) < repeats*92/100 {
			t.Errorf("%+v: the truth was covered only %v times in %d", c, covered, repeats)
		}
	}
}

// With many groups that differ much, an interval is two standard errors of the figure each way, and no wider.
func TestWidthMatchesTheSpreadOfRepeatedSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var repeated [3][]float64
	for range 300 {
		for k, figure := range draw(random, 600, 5, 1.5, 3).figures() {
			repeated[k] = append(repeated[k], figure)
		}
	}
	for k, in := range draw(random, 600, 5, 1.5, 3).intervals() {
		if ratio := (in.High - in.Low) / (2 * 1.96 * stat.StdDev(repeated[k], nil)); math.Abs(ratio-1) > 0.15 {
			t.Errorf("figure %d: %v is %.2f times as wide as it should be", k, in, ratio)
		}
	}
}

func TestIntervalsOfEdgeCases(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	whole := metrics.Interval{Low: 0, High: 1}
	if in := draw(random, 1, 50, 2, 0).intervals(); in != [3]metrics.Interval{whole, whole, whole} {
		t.Errorf("one group gave %v", in)
	}
	// Thousands of rows do not make up for having seen only three groups.
	if in := draw(random, 3, 2000, 50, 0).intervals()[0]; in.Low > 0.75 || in.High != 1 {
		t.Errorf("three perfect groups gave %v", in)
	}
	// Wilson's interval for 0 of 100 ends at 0.037.
	if in := draw(random, 100, 1, -50, 0).intervals()[0]; in.Low != 0 || math.Abs(in.High-0.037) > 1e-3 {
		t.Errorf("a hundred wrong rows gave %v", in)
	}
	s := draw(random, 12, 6, 1, 1)
	s.predicted[0], s.scores[0] = metrics.Unscored, nil
	order := random.Perm(len(s.truth))
	shuffled := sample{matrix.Pick(s.groups, order), matrix.Pick(s.truth, order), matrix.Pick(s.predicted, order), matrix.Pick(s.scores, order)}
	if a, b := s.intervals(), shuffled.intervals(); a != b {
		t.Errorf("the rows' order turned %v into %v", a, b)
	}
}

func TestDoubtOf(t *testing.T) {
	probabilities := []float32{0.125, 0.75, 0.125}
	if d := metrics.DoubtOf(probabilities, 2); d != (metrics.Doubt{Rival: 1, Strength: 0.625}) || !d.Serious() {
		t.Errorf("an unlikely label has %+v", d)
	}
	if d := metrics.DoubtOf(probabilities, 1); d != (metrics.Doubt{Rival: 0, Strength: -0.625}) || d.Serious() {
		t.Errorf("a likely label has %+v", d)
	}
}

func TestNeighboursFindPlantedLabelsAndNoOthers(t *testing.T) {
	const classes = 5
	random := rand.New(rand.NewPCG(4, 4))
	rows, labels := matrix.New(150, 40), make([]int, 150)
	for i, row := range rows.RowViews() {
		for l := range row {
			row[l] = float32(random.NormFloat64())
		}
		labels[i] = i % classes
		row[labels[i]] += 12
	}
	planted := []int{3, 71, 149}
	for _, i := range planted {
		labels[i] = (labels[i] + 1) % classes
	}
	labels[0] = classes // a class of one row cannot be judged
	doubts, err := metrics.NeighbourDoubts(context.Background(), rows.RowViews(), labels, classes+1)
	if err != nil {
		t.Fatal(err)
	}
	for i, d := range doubts {
		if d.Serious() != slices.Contains(planted, i) || d.Serious() && d.Rival != i%classes {
			t.Errorf("row %d has %+v", i, d)
		}
	}
}
