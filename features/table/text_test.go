package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var libsvmReadings = []reading{
	{"CRLF, BOM and padding", "\ufeff+1 1:0.5\t3:2 \r\n\r\n-1 2:-1e1\r\n", "1[0.5 0 2] -1[0 -10 0]"},
	{"comments and qid", "# id,label\n1 qid:7 1:2 # 9:9\n2 qid:7 2:3", "1[2 0] 2[0 3]"},
	{"index 0", "1 1:2\n2 0:3", "1[0 2] 2[3 0]"},
	{"unsorted", "1 3:1 1:2", "1[2 0 1]"},
	{"spellings of a label", "+1 1:1\n1 1:2\n1.0 1:3\n-0 1:4", "1[1] 1[2] 1[3] 0[4]"},
	{"rows of zeros", "walk 1:1\nwalk\n2", "walk[1] walk[0] 2[0]"},
	{"title", "Results\n1 1:1", `f: line 1: "Results" has no index:value…`},
	{"repeated", "1 1:1\n1 2:1 2:3", "f: line 2: index 2 is given twice"},
	{"NaN", "1 1:1\n\n1 2:nan", `f: line 3: index 2: "nan" is not a number…`},
	{"infinity", "1 1:-inf", `f: line 1: index 1: "-inf" is infinite`},
	{"beyond float32", "1 1:1e39", `f: line 1: index 1: "1e39" is too large…`},
	{"cut short", "1 1:1\n1 2:", "f: line 2: index 2: the value is empty…"},
	{"decimal comma", "1 1:0,5", `f: line 1: index 1: "0,5" is not a plain number`},
	{"negative index", "1 -1:1", `f: line 1: "-1:1" is not index:value…`},
	{"huge index", "1 99999999999999999999:1", "f: line 1: index 99999999999999999999 is above the limit…"},
	{"too many values", strings.Repeat("1 1000000:1\n", 600), "f: line 501: 501 rows of 1000000 columns are more than the limit…"},
	{"two labels", "1,2 1:1", `f: line 1: "1,2" is not one label…`},
	{"no label", "1 1:1\n1:2", "f: line 2: no label…"},
}

func TestLIBSVM(t *testing.T) { checkReadings(t, "f", nil, libsvmReadings) }

var csvReadings = []reading{
	{"header", "a,Class,b\n1,walk,2\n3,run,4\n", "walk[1 2] run[3 4]"},
	{"id", "ID,a,label\n7,1,p\n8,2,q", `p[1] q[2] f: the column "ID" is taken for an index…`},
	{"ids like pairs", "id\ta\tlabel\n7:14\t1\tp\n7:15\t2\tq", "p[1] q[2] f: the column…"},
	{"pandas", ",0,1,label\n0,5,6,1.0\n1,7,8,2.0", "1[5 6] 2[7 8] f: the first column has no name…"},
	{"R", "\"a\",\"label\"\n\"1\",5,\"p\"\n\"2\",6,\"q\"", "p[5] q[6] f: the first column has no name…"},
	{"semicolons", "a;b;label\r\n1,5;2,250;p\r\n;;\r\n3;-4,5;q\r\n", "p[1.5 2.25] q[3 -4.5]"},
	{"title", "Trial 3\n2024\n\na,b,y\n1,2,p", "p[1 2] f: the table begins on line 4…"},
	{"joined files", "a,label\n1,p\na,label\n2,q", "p[1] q[2]"},
	{"no header", "1,2,p\n3,4,q", "p[1 2] q[3 4]"},
	{"no header, labels y and n", "y,1,2\nn,3,4\ny,5,6", "y[1 2] n[3 4] y[5 6]"},
	{"y beside a label", "x,y,label\n1,2,p", `p[1 2] f: the column "y" is a feature…`},
	{"y beside x", "x,y,kind\n1,2,3", `2[1 3] f: the column "y" is taken for the labels…`},
	{"only numbers", "1,2,0\n3,4,1", "f: line 1: no header, and every column holds numbers…"},
	{"no label column", "a,b\n1,2", "f: line 1: the header has no label column…"},
	{"two label columns", "a,class,label\n1,p,q", `f: line 1: both "class" and "label"…`},
	{"one name twice", "a,a,label\n1,2,p", `f: line 1: the header has two "a" columns`},
	{"thousands", "a;label\n1.250;p", `f: line 2: column "a" "1.250" may be a decimal or be in thousands…`},
	{"thousands beside points", "a;b;label\n2.5;1,250;p", `f: line 2: column "b" "1,250" may be a decimal or be in thousands…`},
	{"thousands beside commas", "a\tb\tlabel\n2,5\t1.250\tp", `f: line 2: column "b" "1.250" may be a decimal or be in thousands…`},
	{"NaN", "a,b,label\n1,2,p\n1,NaN,q", `f: line 3: column "b": "NaN" is not a number…`},
	{"infinity", "p,1,2\nq,3,Inf", `f: line 2: column 3: "Inf" is infinite`},
	{"empty cell", "a,b,label\n1,,p\n1,2,p", `f: line 2: column "b": the value is empty…`},
	{"words", "a,note,label\n1,ok,p", `f: line 2: column "note": "ok" is not a plain number; if the column is not a feature…`},
	{"empty label", "a,label\n1,p\n2,", "f: line 3: label is empty…"},
	{"short row", "a,b,label\n1,2,p\n1,q", "f: line 3: 2 cells, but the header names 3"},
	{"long row", "a,b,label\n1,2,p\n1,2,3,q", "f: line 3: 4 cells, but the header names 3"},
	{"open quotation", "a,label\n1,p\n2,\"q\n3,r", "f: line 3: a quotation mark…"},
	{"split", "a,label,split\n1,p,dev", `f: line 2: split "dev" is neither train nor test`},
	{"empty", "", "f: found no rows of numbers…"},
	{"binary", "1,2\x00", "f: not a table…"},
}

func TestCSV(t *testing.T) { checkReadings(t, "f", nil, csvReadings) }

func TestEmptySpreadsheetRowsDoNotCountTowardsTheLimit(t *testing.T) {
	checkReadings(t, "f", nil, []reading{{"padded", "a,label\n1,p\n" + strings.Repeat(",\n", maxRows), "p[1]"}})
}

func TestLoadLike(t *testing.T) {
	checkReadings(t, "f", &mustParse(t, "train", "a,b,label\n1,2,p").Columns, []reading{
		{"reordered", "label,B,a\nq,2,1", "q[1 2]"},
		{"no labels", "b,a\n2,1", "[1 2]"},
		{"no header", "1,2\n3,4", "[1 2] [3 4]"},
		{"wider", "a,b,c\n1,2,3", `f: line 1: 3 feature columns, but the training table has 2: the column "c" was not in training`},
		{"narrower", "a,label\n1,p", `f: line 1: 1 feature columns, but the training table has 2: the training table's column "b" is missing`},
		{"renamed", "a,c\n1,2", `f: line 1: the training table's column "b" is missing`},
	})
	checkReadings(t, "f", &mustParse(t, "train", "1 3:1").Columns, []reading{
		{"narrower", "1 1:5", "1[5 0 0]"},
		{"wider", "1 0:4 2:5 9:6", "1[0 5 0] f: left out index 0 and 1 more: the training table has only 1 to 3"},
		{"no labels", "2:5\n3:6", "[0 5 0] [0 0 6]"},
	})
	checkReadings(t, "f", &mustParse(t, "train", "1 0:1 2:1").Columns, []reading{{"index 0 only in training", "1 1:5", "1[0 5 0]"}})
	checkReadings(t, "f", &Columns{Count: 4}, []reading{{"counted columns", "0,1,2,3\n5,6,7,8", "[5 6 7 8] f: line 1 is taken for the columns' names…"}})
	if got := outcome(LoadLike("f", Columns{Count: 2, Names: []string{"a"}})); !strings.Contains(got, "columns are damaged") {
		t.Error(got)
	}
}

func TestTextKeepsEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var values []float32
	sparse, dense := "", "label;a;b;c\n"
	for range 300 {
		sparse, dense = sparse+"1", dense+"1"
		for j := range 3 {
			value := float32(random.NormFloat64() * math.Pow(10, float64(random.IntN(70)-35)))
			values = append(values, value)
			sparse += fmt.Sprintf(" %d:%v", j+1, value)
			dense += strings.ReplaceAll(fmt.Sprintf(";%v", value), ".", ",")
		}
		sparse, dense = sparse+"\n", dense+"\r"
	}
	for _, text := range []string{sparse, dense} {
		if !slices.Equal(mustParse(t, "f", text).X.Data, values) {
			t.Errorf("values changed in %.60q", text)
		}
	}
}
