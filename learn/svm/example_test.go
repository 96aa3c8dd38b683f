package svm_test

import (
	"context"
	"fmt"
	"log"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

// Exclusive or, which no straight line separates.
func Example() {
	x, classes := [][]float32{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, []int{0, 1, 1, 0}
	const gamma, cacheBytes = 1, 1 << 20
	solver := svm.NewSolver(kernel.Values(kernel.OnDemand(kernel.L2, x, nil), kernel.L2, gamma), cacheBytes)
	machines, err := solver.OneVsAll(context.Background(), classes, 2, nil, svm.Options{Cost: 10})
	if err != nil {
		log.Fatal(err)
	}

	queries := [][]float32{{0.1, 0.9}, {0.8, 0.9}}
	values := matrix.New(len(queries), len(x))
	kernel.Block(values, kernel.L2, queries, x, nil, nil)
	kernel.Exp(values.Data, values.Data, gamma)
	decisions := machines.Decide(values)
	for i, query := range queries {
		fmt.Println(query, "is class", matrix.Argmax(decisions.Row(i)))
	}
	// Output:
	// [0.1 0.9] is class 1
	// [0.8 0.9] is class 0
}
