package matrix

import (
	"encoding/binary"
	"errors"

	"example.com/kinema/internal/floats"
)

// headerBytes holds the number of rows and of columns.
const headerBytes = 16

// MarshalBinary lets encoding/gob copy a matrix whole, which is several times faster than value by value.
func (m *Dense) MarshalBinary() ([]byte, error) {
	data := make([]byte, headerBytes+4*len(m.Data))
	binary.LittleEndian.PutUint64(data, uint64(m.Rows))
	binary.LittleEndian.PutUint64(data[8:], uint64(m.Cols))
	floats.Encode(data[headerBytes:], m.Data)
	return data, nil
}

// UnmarshalBinary reads what [Dense.MarshalBinary] wrote.
func (m *Dense) UnmarshalBinary(data []byte) error {
	var shape [2]int64
	if _, err := binary.Decode(data, binary.LittleEndian, shape[:]); err != nil {
		return err
	}
	if 4*shape[0]*shape[1] != int64(len(data)-headerBytes) {
		return errors.New("a matrix's size does not match its data")
	}
	*m = New(int(shape[0]), int(shape[1]))
	floats.Decode(m.Data, data[headerBytes:])
	return nil
}
