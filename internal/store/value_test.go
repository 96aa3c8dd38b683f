package store

import (
	"errors"
	"testing"
)

func TestSaveAndLoad(t *testing.T) {
	location, key := t.TempDir(), KeyOf("k")
	if _, err := Load[int](t.Context(), location, key); !errors.Is(err, ErrMissing) {
		t.Errorf("before saving: %v", err)
	}
	if err := Save(t.Context(), location, key, map[string]int{"a": 3}); err != nil {
		t.Fatal(err)
	}
	if got, err := Load[map[string]int](t.Context(), location, key); err != nil || got["a"] != 3 {
		t.Errorf("got %v, %v", got, err)
	}
	for key, want := range map[Key]bool{key: true, KeyOf("other"): false} {
		if got, err := Contains(t.Context(), location, key); got != want || err != nil {
			t.Errorf("Contains is %v, %v; want %v", got, err, want)
		}
	}
}

func TestRememberKeepsValuesButNotErrors(t *testing.T) {
	location, calls := t.TempDir(), 0
	compute := func() (int, error) {
		if calls++; calls == 1 {
			return 0, errors.New("broken")
		}
		return calls, nil
	}
	if _, err := Remember(location, KeyOf("k"), compute); err == nil {
		t.Error("the error was lost")
	}
	for range 2 {
		if got, err := Remember(location, KeyOf("k"), compute); got != 2 || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
	}
	if got, _ := Remember(t.TempDir(), KeyOf("k"), compute); got != 3 {
		t.Errorf("another store gave %v", got)
	}
}
