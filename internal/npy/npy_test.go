package npy

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSaveThenRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npy")
	rows := func(end error) func(func([]float32)) ([]int, error) {
		return func(add func([]float32)) ([]int, error) {
			add([]float32{1, 2})
			add([]float32{3, 4, 5, 6})
			return []int{1, 2}, end
		}
	}
	broken := errors.New("broken")
	if err := Save(t.Context(), path, rows(nil)); err != nil || !errors.Is(Save(t.Context(), path, rows(broken)), broken) {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	if got, err := Read(bytes.NewReader(data), 3, 1, 2); err != nil || !slices.Equal(got, []float32{1, 2, 3, 4, 5, 6}) || (len(data)-24)%64 != 0 {
		t.Errorf("got %v, %v from %q", got, err, data)
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
	for n := range data {
		if _, err := Read(bytes.NewReader(data[:n]), 3, 1, 2); err == nil {
			t.Errorf("%d of %d bytes were accepted", n, len(data))
		}
	}
	if _, err := Read(bytes.NewReader(data), 6); err == nil {
		t.Error("another shape was accepted")
	}
}
