// Package floats turns float32s into little-endian bytes and back at the speed of a copy,
// which is some ten times that of encoding/binary's functions for slices.
package floats

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Encode writes the values to the start of dst.
func Encode(dst []byte, values []float32) { transfer(dst[:4*len(values)], bytesOf(values)) }

// Decode reads dst from the start of data.
func Decode(dst []float32, data []byte) { transfer(bytesOf(dst), data[:4*len(dst)]) }

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

var bigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func transfer(dst, src []byte) {
	copy(dst, src)
	for i := 0; bigEndian && i < len(dst); i += 4 {
		slices.Reverse(dst[i : i+4])
	}
}
