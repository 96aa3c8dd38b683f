package table_test

import (
	"fmt"
	"log"
	"slices"

	"example.com/kinema/features/table"
)

func Example() {
	t, err := table.Load("testdata/gaits.csv")
	if err != nil {
		log.Fatal(err)
	}
	rows := slices.Collect(slices.Chunk(t.X.Data, t.X.Cols))
	scaling := table.FitScaling(rows, false)
	fmt.Println(t.Columns.Names)
	for i, row := range rows {
		scaling.Apply(row)
		fmt.Println(t.Labels[i], row)
	}
	// Output:
	// [speed height]
	// walk [0.25 0]
	// run [1.25 1]
	// run [2.25 -1]
}
