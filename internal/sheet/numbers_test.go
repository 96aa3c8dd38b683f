package sheet

import (
	"fmt"
	"math"
	"math/rand/v2"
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

// agrees reports whether LeadingFloat32 read any of the text, and fails if that is not what ParseNumber makes of it.
func agrees(t *testing.T, text string) bool {
	t.Helper()
	got, length := LeadingFloat32(text)
	if want, ok := ParseNumber(text[:length]); length > 0 && (!ok || math.Float32bits(got) != math.Float32bits(float32(want))) {
		t.Fatalf("%q of %q is read as %v, not %v", text[:length], text, got, want)
	}
	return length > 0
}

func TestLeadingFloat32ReadsWhatProgramsWrite(t *testing.T) {
	const tries = 20000
	random := rand.New(rand.NewPCG(1, 2))
	for _, format := range []string{"%v", "%.4g", "%.18e", "%f 2:1", "%.0f", "%.17g,1234567"} {
		read := 0
		for range tries {
			value := float32(random.NormFloat64() * math.Pow(10, float64(random.IntN(5)-1)))
			tie := (float64(value) + float64(math.Nextafter32(value, 0))) / 2
			agrees(t, fmt.Sprintf(format, tie))
			agrees(t, fmt.Sprintf(format, math.Nextafter(tie, 0)))
			if agrees(t, fmt.Sprintf(format, float64(value))) {
				read++
			}
		}
		if read < tries*9/10 {
			t.Errorf("%s: only %d of %d are read", format, read, tries)
		}
	}
}

func FuzzLeadingFloat32(f *testing.F) {
	for _, text := range []string{"", "-", "-0", "1.", "0.000e-01", "16777217", "18446744073709551616.00", "1.5e-071", "0.1234567é1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agrees(t, text) })
}
