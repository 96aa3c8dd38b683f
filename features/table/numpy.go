package table

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"example.com/kinema/internal/npy"
	"example.com/kinema/internal/sheet"
	"example.com/kinema/learn/matrix"
)

// LoadMatrix reads a .npy file that holds a matrix of finite numbers, of any type and order.
func LoadMatrix(location string) (matrix.Dense, error) {
	return withFile(location, func(s source) (matrix.Dense, error) {
		var t Table
		if err := t.readNPY(s, nil); err != nil {
			return matrix.Dense{}, fmt.Errorf("%s: %w", location, err)
		}
		return t.X, nil
	})
}

func (t *Table) readArrays(s source, like *Columns) (err error) {
	switch {
	case s.isNPZ():
		err = t.readNPZ(s, like)
	case like == nil:
		err = errors.New("a .npy file has no labels; save both with numpy.savez(file, X=X, y=y)")
	default:
		err = t.readNPY(s, like)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.location, err)
	}
	t.own, t.Lines = Columns{Count: t.X.Cols}, make([]int, t.X.Rows)
	for i := range t.Lines {
		t.Lines[i] = i + 1
	}
	return nil
}

func (t *Table) readNPY(s source, like *Columns) error {
	array, err := npy.Open(s, uint64(s.Size()))
	if err != nil {
		return err
	}
	return t.readFeatures(array, like)
}

func (t *Table) readNPZ(s source, like *Columns) error {
	members, err := t.findArrays(s)
	if err != nil {
		return err
	}
	if members["y"] == nil && like == nil {
		return errors.New("no array is named y; save the labels with numpy.savez(file, X=X, y=y)")
	}
	if err := s.readMember(members["x"], func(a *npy.Array) error { return t.readFeatures(a, like) }); err != nil {
		return err
	}
	var splits []string
	for _, column := range []struct {
		name  string
		cells *[]string
	}{{"y", &t.Labels}, {"group", &t.Groups}, {"split", &splits}} {
		if member := members[column.name]; member != nil {
			err := s.readMember(member, func(a *npy.Array) (err error) {
				*column.cells, err = readNames(a, t.X.Rows)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	for i, split := range splits {
		test, ok := sheet.SplitNamed(split)
		if !ok {
			return fmt.Errorf("row %d: split %q is neither train nor test", i+1, split)
		}
		t.Test = append(t.Test, test)
	}
	return nil
}

// arrayRoles gives the role of each array that is read, by its name in lower case.
var arrayRoles = map[string]string{"x": "x", "y": "y", "group": "group", "groups": "group", "split": "split"}

func arrayName(member *zip.File) string { return strings.TrimSuffix(member.Name, ".npy") }

// findArrays returns an archive's members by role.
func (t *Table) findArrays(s source) (map[string]*zip.File, error) {
	archive, err := zip.NewReader(s, s.Size())
	if err != nil {
		return nil, errors.New("it is cut short, or is not a NumPy .npz file")
	}
	members := map[string]*zip.File{}
	var unused []string
	for _, member := range archive.File {
		switch role := arrayRoles[strings.ToLower(arrayName(member))]; {
		case role == "":
			unused = append(unused, arrayName(member))
		case members[role] != nil:
			return nil, fmt.Errorf("it has both %s and %s; keep one", arrayName(members[role]), arrayName(member))
		default:
			members[role] = member
		}
	}
	if members["x"] == nil {
		return nil, errors.New("no array is named X; save a dense matrix with numpy.savez(file, X=X, y=y)")
	}
	if len(unused) > 0 {
		t.note("left out the array %.40q%s", unused[0], andMore(len(unused)-1))
	}
	return members, nil
}

// maxInflation is the most that Deflate can expand its input. An archive that claims more is lying.
const maxInflation = 1032

// readMember calls read on one array of an archive.
func (s source) readMember(member *zip.File, read func(*npy.Array) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", arrayName(member), err)
		}
	}()
	file, err := member.Open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	array, err := npy.Open(file, min(member.UncompressedSize64, maxInflation*uint64(s.Size())))
	if err != nil {
		return err
	}
	if err := read(array); err != nil {
		return err
	}
	// The checksum is compared on reading past the end.
	if extra, err := io.CopyN(io.Discard, file, 1); extra > 0 || !errors.Is(err, io.EOF) {
		return errors.New("it is damaged")
	}
	return nil
}

// columnsAtOnce is a cache line of float32, so that turning Fortran order into rows writes whole lines.
const columnsAtOnce = 16

func (t *Table) readFeatures(a *npy.Array, like *Columns) error {
	switch {
	case a.IsText():
		return errors.New("it holds text, not numbers; convert it with .astype(float)")
	case len(a.Shape) != 2 || a.Shape[0] == 0 || a.Shape[1] == 0:
		return fmt.Errorf("its shape is %v; expected a matrix with a row for each example", a.Shape)
	}
	rows, columns := a.Shape[0], a.Shape[1]
	if err := checkWidth(columns, like); err != nil {
		return err
	}
	if err := checkSize(rows, columns); err != nil {
		return err
	}
	t.X = matrix.New(rows, columns)
	if a.Fortran {
		return readByColumns(a, t.X)
	}
	values := make([]float64, columns)
	for i := range rows {
		if err := a.Numbers(values); err != nil {
			return err
		}
		row := t.X.Row(i)
		for j, value := range values {
			if !fits(value) {
				return unfitAt(i, j, value)
			}
			row[j] = float32(value)
		}
	}
	return nil
}

func readByColumns(a *npy.Array, x matrix.Dense) error {
	values := make([]float64, x.Rows*min(columnsAtOnce, x.Cols))
	for first := 0; first < x.Cols; first += columnsAtOnce {
		count := min(columnsAtOnce, x.Cols-first)
		if err := a.Numbers(values[:count*x.Rows]); err != nil {
			return err
		}
		for i := range x.Rows {
			part := x.Row(i)[first : first+count]
			for j := range part {
				value := values[j*x.Rows+i]
				if !fits(value) {
					return unfitAt(i, first+j, value)
				}
				part[j] = float32(value)
			}
		}
	}
	return nil
}

func unfitAt(i, j int, value float64) error {
	return fmt.Errorf("row %d: column %d: %s", i+1, j+1, unfit(strconv.FormatFloat(value, 'g', -1, 64)))
}

// readNames reads an array that has a number or a string for each row.
func readNames(a *npy.Array, rows int) ([]string, error) {
	if len(a.Shape) == 0 || npy.Size(a.Shape) != rows || (a.Shape[0] != rows && a.Shape[len(a.Shape)-1] != rows) {
		return nil, fmt.Errorf("its shape is %v; expected one value for each of the %d rows of X", a.Shape, rows)
	}
	names := make([]string, rows)
	for i := range names {
		name, err := a.Text()
		if err != nil {
			return nil, err
		}
		names[i] = sheet.Trim(name)
	}
	return names, nil
}
