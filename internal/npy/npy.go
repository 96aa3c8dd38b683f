// Package npy writes float32 arrays in NumPy's .npy format, and reads arrays of numbers or strings.
package npy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	npyio "codeberg.org/sbinet/npyio/npy"

	"example.com/kinema/internal/floats"
)

// chunkValues are converted at a time, so that no array is held twice.
const chunkValues = 1 << 16

// Size returns the number of values in an array of a shape.
func Size(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// Write writes an array of the given shape.
func Write(w io.Writer, values []float32, shape ...int) error {
	if err := writeHeader(w, shape...); err != nil {
		return err
	}
	return writeValues(w, values)
}

// writeHeader begins an array of the given shape, whose values writeValues then adds in order.
// It is written here because npyio takes a shape only from a Go type, and a whole array at once.
func writeHeader(w io.Writer, shape ...int) error {
	const prefix, alignment = 10, 64 // magic, version and length; and NumPy's own padding
	var dims strings.Builder
	for _, n := range shape {
		fmt.Fprintf(&dims, "%d,", n)
	}
	text := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", &dims)
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint16(append(npyio.Magic[:], 1, 0), uint16(len(text)))
	_, err := w.Write(append(header, text...))
	return err
}

func writeValues(w io.Writer, values []float32) error {
	data := make([]byte, 4*min(len(values), chunkValues))
	for some := range slices.Chunk(values, chunkValues) {
		floats.Encode(data, some)
		if _, err := w.Write(data[:4*len(some)]); err != nil {
			return err
		}
	}
	return nil
}

var errDamaged = errors.New("its header is damaged")

func readHeader(r *bufio.Reader) (header npyio.Header, err error) {
	const versionAt, prefix = 6, 12 // After the magic; and with the version and a 4-byte length.
	start, _ := r.Peek(prefix)
	if len(start) < prefix || !bytes.HasPrefix(start, npyio.Magic[:]) {
		return header, errors.New("it is not a NumPy array")
	}
	if start[versionAt] > 1 && binary.LittleEndian.Uint32(start[versionAt+2:]) > math.MaxUint16 {
		return header, errDamaged // npyio would set aside as much memory as the length claims.
	}
	// npyio indexes into a header without checking it.
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	reader, err := npyio.NewReader(r)
	if err != nil || slices.ContainsFunc(reader.Header.Descr.Shape, func(n int) bool { return n < 0 }) {
		return header, errDamaged
	}
	return reader.Header, nil
}

// Read returns the values of a float32 array, which must have the given shape.
func Read(r io.Reader, shape ...int) ([]float32, error) {
	buffered := bufio.NewReader(r)
	header, err := readHeader(buffered)
	if err != nil {
		return nil, err
	}
	if d := header.Descr; d.Type != "'<f4'" || d.Fortran || !slices.Equal(d.Shape, shape) {
		return nil, fmt.Errorf("it holds %s of shape %v, not '<f4' of shape %v in C order", d.Type, d.Shape, shape)
	}
	values := make([]float32, Size(shape))
	data := make([]byte, 4*min(len(values), chunkValues))
	for some := range slices.Chunk(values, chunkValues) {
		if _, err := io.ReadFull(buffered, data[:4*len(some)]); err != nil {
			return nil, err
		}
		floats.Decode(some, data)
	}
	return values, nil
}
