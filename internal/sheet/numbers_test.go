package sheet

import (
	"math"
	"strings"
	"testing"
)

func TestParseNumber(t *testing.T) {
	for cell, want := range map[string]float64{"+1": 1, "-2,5": -2.5, ".5E1": 5, "1e999": math.Inf(1)} {
		if got, ok := ParseNumber(cell); !ok || got != want {
			t.Errorf("%q: got %v, %v", cell, got, ok)
		}
	}
	for _, cell := range []string{"", "NaN", "0x10", "1_000", "1,234.5", "1,2,3", "2024-01-02"} {
		if got, ok := ParseNumber(cell); ok {
			t.Errorf("%q is read as %v", cell, got)
		}
	}
}

func TestParseNumberCopiesAWideLineOnce(t *testing.T) {
	line := strings.Repeat("1,", 1000)
	if copies := testing.AllocsPerRun(1, func() { ParseNumber(line) }); copies > 1 {
		t.Errorf("%v copies", copies)
	}
}
