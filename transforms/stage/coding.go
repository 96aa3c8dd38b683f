package stage

import (
	"bytes"
	"encoding/gob"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/meter"
)

// RegisterElement lets values of T travel in a PCollection. Call it from init. They are coded with
// encoding/gob, since Beam's own coder is slow on slices and cannot hold every type.
func RegisterElement[T any]() {
	beam.RegisterCoder(reflect.TypeFor[T](), encodeElement, decodeAs)
}

func encodeElement(value beam.T) ([]byte, error) {
	data, err := Encode(value)
	meter.Beam.Add(int64(len(data)))
	return data, err
}

// Encode returns a value's bytes.
func Encode(value beam.T) ([]byte, error) {
	// gob calls pointer methods only on values that it can address.
	pointer := reflect.New(reflect.TypeOf(value))
	pointer.Elem().Set(reflect.ValueOf(value))
	var data bytes.Buffer
	err := gob.NewEncoder(&data).EncodeValue(pointer)
	return data.Bytes(), err
}

// Decode reads what [Encode] wrote.
func Decode[T any](data []byte) (T, error) {
	value, err := decodeAs(reflect.TypeFor[T](), data)
	return value.(T), err
}

func decodeAs(t reflect.Type, data []byte) (beam.T, error) {
	pointer := reflect.New(t)
	err := gob.NewDecoder(bytes.NewReader(data)).DecodeValue(pointer)
	return pointer.Elem().Interface(), err
}
