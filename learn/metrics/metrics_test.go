package metrics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"example.com/kinema/learn/metrics"
)

func ExampleSummarise() {
	truth := []int{0, 0, 0, 1}
	predicted := []int{0, 1, metrics.Unscored, 1}
	scores := [][]float32{{0.9, 0.1, 0}, {0.2, 0.8, 0}, nil, {0.3, 0.7, 0}}
	s := metrics.Summarise(3, truth, predicted, scores)
	fmt.Printf("%.3f %.3f %.3f\n", s.Accuracy, s.MeanClassAccuracy, s.MeanAveragePrecision)
	fmt.Println(s.Confusion)
	// Output:
	// 0.500 0.667 0.528
	// [[1 1 0 1] [0 1 0 0] [0 0 0 0]]
}

// bruteForce is the mean, over a class's rows, of the precision among all rows that score as high.
func bruteForce(class int, truth []int, scores [][]float32) float64 {
	var sum, positives float64
	for i := range truth {
		if truth[i] != class {
			continue
		}
		positives++
		var retrieved, found float64
		for j := range truth {
			if scores[i] != nil && scores[j] != nil && scores[j][class] >= scores[i][class] {
				retrieved++
				if truth[j] == class {
					found++
				}
			}
		}
		sum += found / max(retrieved, 1)
	}
	return sum / max(positives, 1)
}

func TestAgainstBruteForceAndInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float32{float32(math.Inf(-1)), -1, 0, 0.25, 0.5, 1, float32(math.Inf(1)), float32(math.NaN())}
	for range 500 {
		classes, rows := 1+random.IntN(4), random.IntN(25)
		truth, predicted, scores := make([]int, rows), make([]int, rows), make([][]float32, rows)
		var right float64
		for i := range rows {
			truth[i], predicted[i] = random.IntN(classes), random.IntN(classes+1)-1
			if predicted[i] == truth[i] {
				right++
			}
			for predicted[i] != metrics.Unscored && len(scores[i]) < classes {
				scores[i] = append(scores[i], values[random.IntN(len(values))])
			}
		}
		s := metrics.Summarise(classes, truth, predicted, scores)
		if want := right / float64(max(rows, 1)); s.Accuracy != want {
			t.Fatalf("accuracy is %v, want %v", s.Accuracy, want)
		}
		for class, figures := range s.PerClass {
			if want := bruteForce(class, truth, scores); !(math.Abs(figures.AveragePrecision-want) < 1e-12) {
				t.Fatalf("class %d of %v, %v: %v, want %v", class, truth, scores, figures.AveragePrecision, want)
			}
		}
		random.Shuffle(rows, func(i, j int) {
			truth[i], truth[j] = truth[j], truth[i]
			predicted[i], predicted[j] = predicted[j], predicted[i]
			scores[i], scores[j] = scores[j], scores[i]
		})
		// A NaN, which equals nothing, would fail this too.
		if shuffled := metrics.Summarise(classes, truth, predicted, scores); !reflect.DeepEqual(s, shuffled) {
			t.Fatalf("%+v became %+v", s, shuffled)
		}
	}
}

func TestEqualScoresEarnOnlyTheClassShare(t *testing.T) {
	same := []float32{0.5, 0.5}
	s := metrics.Summarise(2, []int{0, 1, 1, 1}, []int{0, 0, 0, 0}, [][]float32{same, same, same, same})
	if want := []metrics.Class{{Count: 1, Correct: 1, AveragePrecision: 0.25}, {Count: 3, AveragePrecision: 0.75}}; !reflect.DeepEqual(s.PerClass, want) {
		t.Errorf("got %v, want %v", s.PerClass, want)
	}
}
