package floats

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

func TestBytesAreThoseOfEncodingBinary(t *testing.T) {
	for _, values := range [][]float32{nil, {1, -2.5, 3e-41, 7e30}} {
		want, _ := binary.Append(nil, binary.LittleEndian, values)
		got, back := make([]byte, len(want)), make([]float32, len(values))
		Encode(got, values)
		if Decode(back, want); !bytes.Equal(got, want) || !slices.Equal(back, values) {
			t.Errorf("%v became %x, and %x became %v", values, got, want, back)
		}
	}
}
