package table

import (
	"archive/zip"
	"slices"
	"strings"
	"testing"
)

// checkSound requires an error that names the file, or a finite table whose parts agree.
func checkSound(t *testing.T, name, content string, like *Columns) {
	table, err := parse(name, content, like)
	if err != nil {
		if !strings.HasPrefix(err.Error(), name+": ") {
			t.Fatalf("the error does not name the file: %v", err)
		}
		return
	}
	x := table.X
	if x.Rows == 0 || x.Cols == 0 || x.Cols != table.Columns.Count || len(x.Data) != x.Rows*x.Cols || len(table.Lines) != x.Rows {
		t.Fatalf("%d × %d, with %d values, %d lines and columns %v", x.Rows, x.Cols, len(x.Data), len(table.Lines), table.Columns)
	}
	for _, count := range []int{len(table.Labels), len(table.Groups), len(table.Test)} {
		if count != 0 && count != x.Rows {
			t.Fatalf("a column has %d cells for %d rows", count, x.Rows)
		}
	}
	if like == nil && table.Labels == nil {
		t.Fatal("a training table has no labels")
	}
	if slices.ContainsFunc(x.Data, func(v float32) bool { return v-v != 0 }) {
		t.Fatal("a value is not finite")
	}
}

func FuzzText(f *testing.F) {
	for _, r := range slices.Concat(libsvmReadings, csvReadings) {
		if len(r.content) < 100 { // The long ones ask for gigabytes.
			f.Add(r.content)
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		inMemory("f", content).isTable()
		for _, like := range []*Columns{nil, {Count: 2, Names: []string{"a", "b"}}, {Count: 2, Sparse: true}} {
			checkSound(t, "f", content, like)
		}
	})
}

func FuzzNumPy(f *testing.F) {
	f.Add(twoByTwo, twoLabels)
	f.Add(array(">f2", "True", "2, 1", []uint16{1, 2}), array("<U1", "False", "2,", []rune("ab")))
	f.Add(archive(zip.Deflate, "X", twoByTwo, "y", twoLabels), "")
	f.Fuzz(func(t *testing.T, x, y string) {
		checkSound(t, "f.npy", x, &Columns{Count: 2})
		checkSound(t, "f.npz", x, nil)
		// A changed archive seldom passes its checksum, so the arrays are also packed afresh.
		checkSound(t, "f.npz", archive(zip.Store, "X", x, "y", y), nil)
	})
}
