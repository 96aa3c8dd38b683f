package npy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// typeForm matches the types that Array reads: booleans, integers, floats and strings under 10,000 characters.
var typeForm = regexp.MustCompile(`^'([<>|=])(b1|[iu][1248]|f[248]|[SU][1-9]\d{0,3})'$`)

var errCutShort = errors.New("it is cut short: its header claims more values than it holds")

// Array reads the values of an array of numbers or strings a few at a time, in
// the file's order. npyio reads only a whole array, in its own type.
type Array struct {
	Shape   []int
	Fortran bool // Whether the first index changes fastest.

	kind  byte // NumPy's letter for the type.
	size  int  // Bytes in a value.
	swap  bool // Whether it is big-endian.
	r     io.Reader
	bytes []byte
}

// Open reads the header of an array from a file of the given size in bytes.
func Open(r io.Reader, fileSize uint64) (*Array, error) {
	buffered := bufio.NewReader(r)
	header, err := readHeader(buffered)
	if err != nil {
		return nil, err
	}
	form := typeForm.FindStringSubmatch(header.Descr.Type)
	if header.Descr.Type == "'|O'" {
		return nil, errors.New("it holds pickled Python objects, which are never loaded; convert it with .astype(str) or .astype(float)")
	} else if form == nil {
		return nil, fmt.Errorf("its type %.40q is not supported; convert it with .astype(float)", strings.Trim(header.Descr.Type, "'"))
	}
	a := &Array{Shape: header.Descr.Shape, Fortran: header.Descr.Fortran, kind: form[2][0], swap: form[1] == ">", r: buffered}
	a.size, _ = strconv.Atoi(form[2][1:]) // The form admits only digits.
	if a.kind == 'U' {
		a.size *= runeBytes
	}
	claimed := float64(a.size) // A float cannot overflow.
	for _, n := range a.Shape {
		claimed *= float64(n)
	}
	if claimed > float64(fileSize) {
		return nil, errCutShort
	}
	return a, nil
}

// runeBytes is the size of a character in NumPy's strings.
const runeBytes = 4

// IsText reports whether the values are strings.
func (a *Array) IsText() bool { return a.kind == 'S' || a.kind == 'U' }

// next returns the bytes of n values, with each word of them in little-endian order.
func (a *Array) next(n, word int) ([]byte, error) {
	a.bytes = slices.Grow(a.bytes[:0], n*a.size)[:n*a.size]
	if _, err := io.ReadFull(a.r, a.bytes); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errCutShort
	} else if err != nil {
		return nil, err
	}
	if a.swap {
		for value := range slices.Chunk(a.bytes, word) {
			slices.Reverse(value)
		}
	}
	return a.bytes, nil
}

// Numbers fills dst with the next values, which must not be strings.
func (a *Array) Numbers(dst []float64) error {
	data, err := a.next(len(dst), a.size)
	if err != nil {
		return err
	}
	switch {
	case a.kind == 'f' && a.size == 4:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case a.kind == 'f' && a.size == 8:
		for i := range dst {
			dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
		}
	default:
		for i := range dst {
			switch word := littleEndian(data[i*a.size:][:a.size]); a.kind {
			case 'f':
				dst[i] = fromHalf(word)
			case 'i':
				dst[i] = float64(signed(word, a.size))
			default:
				dst[i] = float64(word)
			}
		}
	}
	return nil
}

// Text returns the next value: a string as it is, or a number with the digits that it needs.
func (a *Array) Text() (string, error) {
	if a.kind == 'f' {
		var value [1]float64
		err := a.Numbers(value[:])
		return strconv.FormatFloat(value[0], 'g', -1, max(32, 8*a.size)), err
	}
	word := a.size
	switch a.kind {
	case 'S':
		word = 1
	case 'U':
		word = runeBytes
	}
	data, err := a.next(1, word)
	if err != nil {
		return "", err
	}
	switch a.kind {
	case 'S':
		return string(bytes.TrimRight(data, "\x00")), nil
	case 'U':
		var text strings.Builder
		for character := range slices.Chunk(data, runeBytes) {
			text.WriteRune(rune(littleEndian(character)))
		}
		return strings.Clone(strings.TrimRight(text.String(), "\x00")), nil
	case 'i':
		return strconv.FormatInt(signed(littleEndian(data), a.size), 10), nil
	}
	return strconv.FormatUint(littleEndian(data), 10), nil
}

func littleEndian(data []byte) (word uint64) {
	for i, b := range data {
		word |= uint64(b) << (8 * i)
	}
	return word
}

// signed extends the sign of an integer of size bytes.
func signed(word uint64, size int) int64 {
	unused := 64 - 8*size
	return int64(word<<unused) >> unused
}

// fromHalf decodes an IEEE 754 half: a sign, 5 bits of exponent and 10 of fraction.
func fromHalf(word uint64) float64 {
	sign, exponent, fraction := word>>15, word>>10&0x1f, word&0x3ff
	switch exponent {
	case 0: // Subnormal: a count of steps of 2⁻²⁴.
		return math.Float64frombits(sign<<63 | math.Float64bits(float64(fraction)*0x1p-24))
	case 0x1f:
		exponent = 0x7ff
	default:
		exponent += 1023 - 15 // The two types' biases.
	}
	return math.Float64frombits(sign<<63 | exponent<<52 | fraction<<42)
}
