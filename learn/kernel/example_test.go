package kernel_test

import (
	"context"
	"fmt"
	"log"

	"example.com/kinema/learn/kernel"
)

// Two rows are alike but for one wild value. Marking it unreliable shows their likeness.
func Example() {
	x := [][]float32{{1, 2, 3}, {1, 3, 40}}
	for _, z := range [][][]float32{nil, {{1, 1, 1}, {1, 1, 0}}} {
		k, err := kernel.Whole(context.Background(), kernel.L1, x, z)
		if err != nil {
			log.Fatal(err)
		}
		kernel.Exp(k.Data, k.Data, 0.1)
		fmt.Printf("%.2f\n", k.Row(0))
	}
	// Output:
	// [1.00 0.02]
	// [1.00 0.90]
}
