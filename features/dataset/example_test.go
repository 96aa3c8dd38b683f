package dataset_test

import (
	"fmt"
	"log"

	"example.com/kinema/features/dataset"
)

func Example() {
	set, err := dataset.Load("testdata/manifest.csv", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	train, test := set.Split()
	fmt.Println(dataset.Classes(train), "grouped by", set.Grouping)
	for _, row := range test {
		fmt.Printf("%s, %v: %s\n", row.Name, row.Range, row.Label)
	}
	// Output:
	// [walk wave] grouped by the group column
	// clips/cy.mp4, 1.5 s to 62.25 s: walk
}
