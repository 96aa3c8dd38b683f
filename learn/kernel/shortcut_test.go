package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/learn/matrix"
)

// Tiles whose rows share an offset skip the shortcut. No pair may notice, even if the tile has one row without it.
func TestAnOffsetChangesNoPairWithItsTile(t *testing.T) {
	random, x, z := rand.New(rand.NewPCG(3, 4)), matrix.New(130, 3100), matrix.New(130, 3100)
	for i := range x.Data {
		x.Data[i], z.Data[i] = 50+random.Float32(), random.Float32()
	}
	for _, stranger := range []bool{false, true} {
		if stranger {
			copy(x.Row(7), z.Row(0))
		}
		rows, whole, line := x.RowViews(), matrix.New(x.Rows, x.Rows), matrix.New(1, x.Rows)
		for _, c := range []struct {
			d Distance
			z [][]float32
		}{{L1, nil}, {L2, nil}, {L2, z.RowViews()}} {
			Triangle(whole, c.d, rows, c.z)
			for _, i := range []int{0, 7, 129} {
				if Block(line, c.d, rows[i:i+1], rows, matrix.Pick(c.z, []int{i}), c.z); !slices.Equal(line.Data, whole.Row(i)) {
					t.Errorf("%s, weighted %t: row %d differs on its own", c.d, c.z != nil, i)
				}
			}
		}
	}
}
