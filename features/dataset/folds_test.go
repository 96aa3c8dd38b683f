package dataset

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShuffleAndFoldsAreFair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(20) {
		var rows []Row
		for g := range 200 {
			label := fmt.Sprint(min(g%10, 3)) // class 3 has seven groups in ten
			for range 1 + random.IntN(3) {
				rows = append(rows, Row{Name: fmt.Sprint(len(rows)), Label: label, Group: fmt.Sprint("g", g)})
			}
		}
		results := func() (order []Row, foldOf map[string]int) {
			for _, i := range Shuffle(rows, seed) {
				order = append(order, rows[i])
			}
			foldOf = map[string]int{}
			for i, fold := range Folds(rows, 4, seed) {
				if old, seen := foldOf[rows[i].Group]; seen && old != fold {
					t.Fatalf("%s is in two folds", rows[i].Group)
				}
				foldOf[rows[i].Group] = fold
			}
			return order, foldOf
		}
		order, foldOf := results()
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		if again, foldAgain := results(); !slices.Equal(order, again) || fmt.Sprint(foldOf) != fmt.Sprint(foldAgain) {
			t.Fatal("the rows' order matters")
		}
		early := map[string]bool{}
		for _, r := range order[:100] {
			early[r.Group] = true
		}
		if len(early) < 100 || len(Classes(order[:4])) != 4 {
			t.Fatalf("the first 100 rows have %d groups, and the first 4 the classes %v", len(early), Classes(order[:4]))
		}
		half, first := classSizes(order[:len(order)/2]), classSizes(slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return foldOf[r.Group] != 0 }))
		for class, n := range classSizes(rows) {
			if max(half[class]-n/2, n/2-half[class]) > 6 || max(first[class]-n/4, n/4-first[class]) > 3 {
				t.Errorf("class %s has %v rows, %v in the first half and %v in the first fold", class, n, half[class], first[class])
			}
		}
	}
}
