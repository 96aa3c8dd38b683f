package figure

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/features/plane"
)

func TestMediansAgreeWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	middle := func(values []uint8) uint8 { return slices.Sorted(slices.Values(values))[(len(values)-1)/2] }
	for range 100 {
		w, reach := 1+random.IntN(20), random.IntN(25)
		pictures := make([]plane.Bytes, 1+random.IntN(samples))
		for i := range pictures {
			pictures[i] = plane.New[uint8](w, 1)
			for x := range w {
				pictures[i].Pix[x] = uint8(random.Uint32())
			}
		}
		overTime, alongRow := medianOverTime(pictures), medianAlongRows(pictures[0], reach)
		for x := range w {
			var history []uint8
			for _, picture := range pictures {
				history = append(history, picture.Pix[x])
			}
			if got, want := overTime.Pix[x], middle(history); got != want {
				t.Fatalf("median of %v is %d, want %d", history, got, want)
			}
			left := max(0, min(x-reach, w-2*reach-1))
			window := pictures[0].Pix[left:min(w, left+2*reach+1)]
			if got, want := alongRow.Pix[x], middle(window); got != want {
				t.Fatalf("running median of %v is %d, want %d", window, got, want)
			}
		}
	}
}
