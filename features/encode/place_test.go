package encode_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"example.com/kinema/features/encode"
	"example.com/kinema/learn/matrix"
)

// Rows that lie in one corner must show only in the spans of that corner.
func TestSpansSayWhereValuesComeFrom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	near := func(rows *matrix.Dense, x, y float32) {
		for range 200 {
			rows.Append([]float32{x + 0.1*random.Float32() - 0.05, y + 0.1*random.Float32() - 0.05, 0.01 * random.Float32()})
		}
	}
	layout := encode.Layout{Width: 3, X: 0, Y: 1, Channels: []encode.Channel{{
		Name: "look", Offset: 2, Size: 1,
		Words:  encode.Plan{Size: 3, Pyramid: []encode.Grid{{Across: 2, Down: 2}, {Across: 1, Down: 3}}},
		Fisher: encode.Plan{Size: 2, Extra: []int{1, 0}, ExtraWeight: 3},
	}}}
	var sample, corner matrix.Dense
	near(&sample, 0.2, 0.8)
	near(&sample, 0.9, 0.1)
	near(&corner, 0.9, 0.1)
	for _, kind := range []encode.Kind{encode.Words, encode.Fisher} {
		v, err := encode.Fit(context.Background(), layout, sample, encode.Options{Kind: kind})
		if err != nil {
			t.Fatal(err)
		}
		encoder := v.NewEncoder()
		encoder.Add(corner)
		vector, end := encoder.Vector(), 0
		for _, s := range v.Spans() {
			var energy float32
			for _, x := range vector[s.First:s.End] {
				energy += x * x
			}
			occupancy := s.End-s.First == 1 // tells of absence too
			if s.First != end || s.Channel != "look" || !occupancy && (energy > 0) != s.Region.Contains(0.9, 0.1) {
				t.Errorf("%s: %+v has energy %g", kind, s, energy)
			}
			end = s.End
		}
		if end != len(vector) {
			t.Errorf("%s: the spans cover %d of %d values", kind, end, len(vector))
		}
	}
}
