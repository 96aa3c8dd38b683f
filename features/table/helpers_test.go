package table

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"
)

// parse reads a file's content from memory.
func parse(name, content string, like *Columns) (*Table, error) {
	return inMemory(name, content).read(like)
}

func inMemory(name, content string) source {
	return source{name, io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))}
}

func mustParse(t *testing.T, name, content string) *Table {
	t.Helper()
	table, err := parse(name, content, nil)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// outcome writes an error, or else a table's rows as label[values] and then its notes.
func outcome(table *Table, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for i := range table.X.Rows {
		label := ""
		if table.Labels != nil {
			label = table.Labels[i]
		}
		parts = append(parts, fmt.Sprint(label, table.X.Row(i)))
	}
	return strings.Join(append(parts, table.Notes...), " ")
}

// reading is a file's content and its outcome. A want that ends in … gives only the beginning.
type reading struct{ name, content, want string }

func checkReadings(t *testing.T, file string, like *Columns, readings []reading) {
	t.Helper()
	for _, r := range readings {
		got := outcome(parse(file, r.content, like))
		if start, partial := strings.CutSuffix(r.want, "…"); got != r.want && (!partial || !strings.HasPrefix(got, start)) {
			t.Errorf("%s:\n got %s\nwant %s", r.name, got, r.want)
		}
	}
}

// array returns a .npy file. The values are written little-endian whatever the type says.
func array(dtype, fortran, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", dtype, fortran, shape)
	file := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	return string(must(binary.Append(file, binary.LittleEndian, values)))
}

// archive returns a .npz file of names and arrays, given in turn.
func archive(method uint16, members ...string) string {
	var file bytes.Buffer
	writer := zip.NewWriter(&file)
	for i := 0; i < len(members); i += 2 {
		must(io.WriteString(must(writer.CreateHeader(&zip.FileHeader{Name: members[i] + ".npy", Method: method})), members[i+1]))
	}
	must(0, writer.Close())
	return file.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
