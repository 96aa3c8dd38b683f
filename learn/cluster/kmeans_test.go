package cluster_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

func ExampleKMeans() {
	points := matrix.Dense{Rows: 5, Cols: 1, Data: []float32{1, 2, 3, 20, 22}}
	found, _ := cluster.KMeans(context.Background(), points, 2, cluster.Options{})
	fmt.Println(slices.Sorted(slices.Values(found.Centres.Data)), found.Converged)
	// Output: [2 21] true
}

func TestKMeansFindsSeparateBlobs(t *testing.T) {
	const k = 7
	random := rand.New(rand.NewPCG(1, 1))
	points := matrix.New(701, k)
	for i, row := range points.RowViews() {
		for j := range row {
			row[j] = 0.01 * float32(random.NormFloat64())
		}
		row[i%k]++
	}
	found, err := cluster.KMeans(t.Context(), points, k, cluster.Options{Seed: 3})
	if err != nil {
		t.Fatal(err)
	}
	seen := map[int]bool{}
	for _, centre := range found.Centres.RowViews() {
		axis := matrix.Argmax(centre)
		if seen[axis] || math.Abs(float64(centre[axis])-1) > 0.01 {
			t.Errorf("centre %v", centre)
		}
		seen[axis] = true
	}
}

func TestKMeansOnAwkwardInput(t *testing.T) {
	same := matrix.Dense{Rows: 3, Cols: 1, Data: []float32{4, 4, 4}}
	if found, err := cluster.KMeans(t.Context(), same, 5, cluster.Options{}); err != nil || !slices.Equal(found.Centres.Data, []float32{4, 4, 4, 4, 4}) {
		t.Errorf("identical points: %v, %v", found, err)
	}
	same.Data[1] = float32(math.NaN())
	if _, err := cluster.KMeans(t.Context(), same, 2, cluster.Options{}); err == nil {
		t.Error("NaN was accepted")
	}
}
