package table

import (
	"archive/zip"
	"math"
	"strings"
	"testing"
)

var (
	twoByTwo  = array("<f4", "False", "2, 2", []float32{1, 2, 3, 4})
	twoLabels = array("<i8", "False", "2,", []int64{-1, 1})
)

func withX(x string) string { return archive(zip.Store, "X", x, "y", twoLabels) }
func withY(y string) string { return archive(zip.Store, "X", twoByTwo, "y", y) }

var npzReadings = []reading{
	{"compressed", archive(zip.Deflate, "X", twoByTwo, "y", twoLabels), "-1[1 2] 1[3 4]"},
	{"Fortran order", withX(array("<f8", "True", "2, 3", []float64{1, 2, 3, 4, 5, 6})), "-1[1 3 5] 1[2 4 6]"},
	{"halves", withX(array("<f2", "False", "2, 2", []uint16{0x3c00, 0xc100, 0x7bff, 1})), "-1[1 -2.5] 1[65504 5.9604645e-08]"},
	{"big-endian", withX(array(">i2", "False", "2, 1", []byte{1, 0, 0xff, 0xfe})), "-1[256] 1[-2]"},
	{"bytes", withX(array("|u1", "False", "2, 1", []byte{255, 0})), "-1[255] 1[0]"},
	{"Unicode labels", withY(array("<U2", "False", "2,", []rune("é\x00ab"))), "é[1 2] ab[3 4]"},
	{"byte labels in a column", withY(array("|S2", "False", "2, 1", []byte("a\x00bc"))), "a[1 2] bc[3 4]"},
	{"float labels", withY(array("<f4", "False", "2,", []float32{1, 0.1})), "1[1 2] 0.1[3 4]"},
	{"NaN label", withY(array("<f8", "False", "2,", []float64{1, math.NaN()})), "f.npz: row 2: label is NaN…"},
	{"objects", withY(array("|O", "False", "2,", []byte("pickle"))), "f.npz: y: it holds pickled Python objects…"},
	{"one-hot labels", withY(twoByTwo), "f.npz: y: its shape is [2 2]; expected one value for each of the 2 rows of X"},
	{"complex", withX(array("<c8", "False", "2, 1", []float32{1, 2, 3, 4})), `f.npz: X: its type "<c8" is not supported…`},
	{"NaN", withX(array("<f8", "True", "2, 2", []float64{1, math.NaN(), 3, 4})), `f.npz: X: row 2: column 1: "NaN" is not a number…`},
	{"beyond float32", withX(array("<f8", "False", "2, 1", []float64{1, 1e300})), `f.npz: X: row 2: column 1: "1e+300" is too large…`},
	{"huge shape", withX(array("<f4", "False", "4294967296, 4294967296", []float32{1})), "f.npz: X: it is cut short…"},
	{"no labels", archive(zip.Store, "X", twoByTwo), "f.npz: no array is named y…"},
	{"no features", archive(zip.Store, "arr_0", twoByTwo), "f.npz: no array is named X…"},
	{"changed value", strings.Replace(withX(twoByTwo), "\x80\x3f", "\x81\x3f", 1), "f.npz: X: it is damaged"},
	{"cut short", withX(twoByTwo)[:200], "f.npz: it is cut short…"},
}

func TestNPZ(t *testing.T) { checkReadings(t, "f.npz", nil, npzReadings) }

func TestNPY(t *testing.T) {
	checkReadings(t, "f.npy", nil, []reading{{"training", twoByTwo, "f.npy: a .npy file has no labels…"}})
	checkReadings(t, "f.npy", &Columns{Count: 2}, []reading{{"predicting", twoByTwo, "[1 2] [3 4]"}})
	checkReadings(t, "f.npy", &Columns{Count: 3}, []reading{{"narrower", twoByTwo, "f.npy: 2 feature columns, but the training table has 3"}})
}

func TestFortranOrderAcrossBlocksOfColumns(t *testing.T) {
	values := make([]int32, 2*37)
	for i := range values {
		values[i] = int32(i)
	}
	x := mustParse(t, "f.npz", withX(array("<i4", "True", "2, 37", values))).X
	for at, value := range x.Data {
		if want := at/37 + 2*(at%37); value != float32(want) {
			t.Fatalf("value %d is %v, want %d", at, value, want)
		}
	}
}
