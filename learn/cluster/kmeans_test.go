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

// Enough points for a round to have several parts, in enough dimensions for it to pass over most.
func TestConvergedKMeansIsAFixedPointOfLloyds(t *testing.T) {
	const k = 12
	points := cloud(6000, 5, 1)
	found, err := cluster.KMeans(t.Context(), points, k, cluster.Options{Rounds: 1000})
	if err != nil || !found.Converged {
		t.Fatalf("converged: %v, error: %v", found.Converged, err)
	}
	nearest := make([]int, points.Rows)
	if cluster.NewFinder(found.Centres).Nearest(nearest, points); !slices.Equal(nearest, found.Members) {
		t.Error("a point is not with its nearest centre")
	}
	early, _ := cluster.KMeans(t.Context(), points, k, cluster.Options{Rounds: 3})
	for _, c := range []cluster.Clustering{found, early} {
		offsets := matrix.New(k, points.Cols)
		for at, v := range points.Data {
			member, l := c.Members[at/points.Cols], at%points.Cols
			offsets.Row(member)[l] += v - c.Centres.Row(member)[l]
		}
		if slices.ContainsFunc(offsets.Data, func(v float32) bool { return math.Abs(float64(v)) > 0.01 }) {
			t.Errorf("after %d rounds, a centre is not its members' mean: %v", c.Rounds, offsets.Data)
		}
	}
}

func TestKMeansStartsInEveryOneOfManyBlobs(t *testing.T) {
	const k = 300
	points := cloud(10*k, 2, 1)
	for i, row := range points.RowViews() {
		row[0], row[1] = 1e-4*row[0]+float32(i%k%20), 1e-4*row[1]+float32(i%k/20)
	}
	found, err := cluster.KMeans(t.Context(), points, k, cluster.Options{Rounds: 1})
	if err != nil || len(slices.Compact(slices.Sorted(slices.Values(found.Members[:k])))) != k {
		t.Errorf("two blobs share a centre (%v)", err)
	}
}
