package table

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCheckNonNegative(t *testing.T) {
	for content, want := range map[string]string{
		"a,b,label\n1,-0,p":          "<nil>",
		"a,b,label\n1,2,p\n\n3,-4,q": `f: line 4: column "b": -4 is negative`,
		"p,1,2\nq,3,-4":              "f: line 2: column 3: -4 is negative",
		"1 1:1\n2 5:-0.5":            "f: line 2: index 5: -0.5 is negative",
	} {
		if got := fmt.Sprint(mustParse(t, "f", content).CheckNonNegative()); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIdenticalRowsShareAGroupOnEachSide(t *testing.T) {
	table := mustParse(t, "f", "a,label,split\n0,p,train\n1,p,train\n-0,q,train\n0,p,test\n0,p,test")
	var got []string
	for _, row := range must(table.Rows()) {
		got = append(got, fmt.Sprintf("%s %s %s %v", row.Name, row.Label, row.Group, row.Test))
	}
	want := []string{"f:2 p f:2 false", "f:3 p f:3 false", "f:4 q f:2 false", "f:5 p f:5 true", "f:6 p f:5 true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(table.Notes) != 1 || !strings.Contains(table.Notes[0], "same features as a training row: line 5 and 1 more") {
		t.Errorf("notes: %q", table.Notes)
	}
}

func TestRowsRefuses(t *testing.T) {
	grouped := archive(zip.Store, "X", twoByTwo, "y", twoLabels,
		"groups", array("|u1", "False", "2,", []byte{7, 7}), "split", array("|S5", "False", "2,", []byte("traintest\x00")))
	for _, c := range []struct{ file, content, want string }{
		{"f", "a,label,group,split\n1,p,ann,train\n2,q,ann,test", `the group "ann" has both test row f:3 and training row f:2`},
		{"f.npz", grouped, `the group "7" has both test row f.npz:2 and training row f.npz:1`},
		{"f", "a,label\n1,walk\n2,Walk", `f:3: the label "Walk" differs only in case`},
	} {
		if _, err := mustParse(t, c.file, c.content).Rows(); !strings.HasPrefix(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestIs(t *testing.T) {
	for content, want := range map[string]bool{
		"1 1:1":                          true,
		"a;label\n1,5;p":                 true,
		"1,2,road\n3,4,path":             true,
		"path,label,start\na.mp4,1,2":    false,
		"Trial,2\nPath,Label\na.mp4,1":   false,
		"path,label\nwalk 1:05 a.mp4,p":  false,
		"path\tstart\na\t0:05\nb\t0:07":  false,
		"path,label\na 1:5 b,p\nc 1:6 d": false,
		"":                               false,
		"1,2\x00":                        false,
	} {
		if got := inMemory("f", content).isTable(); got != want {
			t.Errorf("%q: got %v", content, got)
		}
	}
}

func TestLocationsThatAreNotFiles(t *testing.T) {
	folder := t.TempDir()
	for _, location := range []string{folder, filepath.Join(folder, "missing.npz")} {
		if _, err := Load(location); Is(location) || !strings.HasPrefix(fmt.Sprint(err), location+": ") {
			t.Errorf("%s: Is is %v, and the error is %v", location, Is(location), err)
		}
	}
}

func TestPublicData(t *testing.T) {
	root := os.Getenv("KINEMA_DATA")
	if root == "" {
		t.Skip("KINEMA_DATA is not set")
	}
	for name, want := range map[string][2]int{
		"a1a": {1605, 123}, "a1a.t": {30956, 123}, "dna.scale": {2000, 180}, "dna.scale.t": {1186, 180}, "heart_scale": {270, 13},
		"svmguide1": {3089, 4}, "svmguide1.t": {4000, 4}, "svmguide3": {1243, 22}, "svmguide3.t": {41, 22},
	} {
		location := filepath.Join(root, "tables", name)
		table := must(LoadLike(location, Columns{Count: want[1], Sparse: true}))
		if !Is(location) || len(must(table.Rows())) != want[0] || table.Labels == nil || table.Notes != nil {
			t.Errorf("%s: Is is %v, with %d rows and notes %q", name, Is(location), table.X.Rows, table.Notes)
		}
	}
	for _, manifest := range []string{"jhmdb/split1.csv", "scenes/split.csv", "weizmann/split1.csv"} {
		if Is(filepath.Join(root, manifest)) {
			t.Errorf("%s is taken for a table", manifest)
		}
	}
}
