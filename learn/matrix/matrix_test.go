package matrix_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"example.com/kinema/learn/matrix"
)

func Example() {
	var m matrix.Dense
	m.Append([]float32{1, 5, 2})
	m.Append([]float32{7, 0, 7})
	fmt.Println(m.Rows, m.Cols, matrix.Argmax(m.Row(0)), matrix.Argmax(m.Row(1)))
	// Output: 2 3 1 0
}

func TestBinaryRoundTrip(t *testing.T) {
	m := matrix.Dense{Rows: 2, Cols: 2, Data: []float32{1, -2, 1e-40, 4}}
	data, _ := m.MarshalBinary()
	var back matrix.Dense
	if err := back.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(m, back) {
		t.Errorf("got %v, %v", back, err)
	}
	for n := range data {
		if back.UnmarshalBinary(data[:n]) == nil {
			t.Errorf("%d of %d bytes were accepted", n, len(data))
		}
	}
}

func TestFinite(t *testing.T) {
	for value, want := range map[float64]bool{math.MaxFloat32: true, math.NaN(): false, math.Inf(1): false, math.Inf(-1): false} {
		if matrix.Finite([]float32{0, float32(value)}) != want {
			t.Errorf("Finite(%v) is not %v", value, want)
		}
	}
}
