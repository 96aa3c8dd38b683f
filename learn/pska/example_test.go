package pska_test

import (
	"context"
	"fmt"
	"log"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/svm"
)

var (
	rows = [][]float32{
		{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {1, 1, 0}, {0, 1, 1}, {1, 0, 1},
		{4, 5, 4}, {5, 4, 4}, {4, 4, 5}, {5, 5, 4}, {4, 5, 5}, {5, 4, 5},
	}
	classes = []int{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A wild value in a query is left out of its comparisons.
func ExampleFitNeighbours() {
	ctx := context.Background()
	neighbours, err := pska.FitNeighbours(ctx, kernel.L1, rows, pska.NeighbourOptions{})
	check(err)
	sums := kernel.OnDemand(kernel.L1, rows, neighbours.Z.RowViews())
	gamma := 1 / kernel.Typical(sums)
	machines, err := svm.NewSolver(kernel.Values(sums, kernel.L1, gamma), 1<<20).OneVsAll(ctx, classes, 2, nil, svm.Options{})
	check(err)

	decisions, err := neighbours.Classifier(gamma, rows, machines).Decide(ctx, [][]float32{{0, 999, 1}, {5, -999, 4}})
	check(err)
	fmt.Println(matrix.Argmax(decisions.Row(0)), matrix.Argmax(decisions.Row(1)))
	// Output: 0 1
}

// The paper's method learns the reliabilities together with the SVM.
func ExampleTrain() {
	ctx := context.Background()
	sums, err := kernel.Whole(ctx, kernel.L1, rows, nil)
	check(err)
	problem := &pska.Problem{X: rows, Sums: kernel.Stored(sums), Classes: classes, Count: 2}
	state, err := pska.Train(ctx, problem, pska.Options{Distance: kernel.L1})
	check(err)

	decisions, err := state.Classifier(problem).Decide(ctx, [][]float32{{1, 1, 1}, {4, 4, 4}})
	check(err)
	fmt.Println(matrix.Argmax(decisions.Row(0)), matrix.Argmax(decisions.Row(1)))
	// Output: 0 1
}

// Feature selection, one of the paper's baselines, drops a column that says nothing of the class.
func ExampleLearn() {
	ctx := context.Background()
	var noisy [][]float32
	for i, row := range rows {
		noisy = append(noisy, append([]float32{float32(i % 3 * 4)}, row...))
	}
	problem := &pska.Problem{X: noisy, Sums: kernel.OnDemand(kernel.L1, noisy, nil), Classes: classes, Count: 2}
	learner, err := pska.Learn(ctx, "selection", problem, pska.Options{Sparsity: 0.25})
	check(err)

	z, err := learner.Classifier(problem).Reliabilities(ctx, noisy[:1])
	check(err)
	fmt.Println(z.Row(0))
	// Output: [0 1 1 1]
}
