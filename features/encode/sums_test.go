package encode_test

import (
	"math"
	"slices"
	"testing"

	"example.com/kinema/features/encode"
	"example.com/kinema/learn/matrix"
)

func TestMergedSumsGiveTheVectorOfAllRows(t *testing.T) {
	rows := blobs(900, 20, 3)
	for _, kind := range kinds {
		v := fit(t, layout(), rows, encode.Options{Kind: kind})
		all, merged, again := v.NewEncoder(), v.NewEncoder(), v.NewEncoder()
		all.Add(rows)
		for data := range slices.Chunk(rows.Data, 250*rows.Cols) {
			part := v.NewEncoder()
			part.Add(matrix.Dense{Rows: len(data) / rows.Cols, Cols: rows.Cols, Data: data})
			merged.Merge(part.Sums())
		}
		again.Merge(merged.Sums())
		near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }
		if !slices.EqualFunc(merged.Vector(), all.Vector(), near) || !slices.EqualFunc(again.Vector(), all.Vector(), near) {
			t.Errorf("%s: the vectors differ", kind)
		}
	}
}
