package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/audit"
	"example.com/kinema/features/dataset"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

func Example() {
	report := audit.Count(&dataset.Set{Rows: []dataset.Row{
		{Label: "walk", Group: "ann"}, {Label: "wave", Group: "ann"}, {Label: "run", Group: "bo", Test: true},
	}})
	fmt.Println(report.Groups, "groups")
	fmt.Println(report.Problems[0].Text)
	// Output:
	// 2 groups
	// "run" has test rows but no training rows, so they will all count as wrong
}

func TestEveryProblemIsListed(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(t.TempDir())
	for name, seconds := range map[string]int{"a": 2, "b": 3, "c": 4, "d": 1} {
		frames := slices.Repeat([]plane.Bytes{{W: 16, H: 16, Pix: make([]byte, 16*16)}}, 25*seconds)
		must(video.Write(t.Context(), name+".mp4", 25, slices.Values(frames)))
		film, err := os.ReadFile(name + ".mp4")
		must(err)
		must(os.WriteFile(name+"2.mp4", film, 0o600))
	}
	must(os.WriteFile("junk.mp4", []byte("junk"), 0o600))
	must(os.WriteFile("data.csv", []byte(`path,label,split,start,end
a.mp4,walk,train
a2.mp4,walk,test
b.mp4,walk,train
b2.mp4,run,train
c.mp4,run,train,0.4,1
c.mp4,run,train,3,9
c.mp4,Run,train,20,21
d.mp4,walk,train
d2.mp4,walk,train
junk.mp4,run,train
absent.mp4,run,train
e.mp4,run,train,soon
`), 0o600))
	set, err := dataset.Read("data.csv", dataset.Options{})
	must(err)
	report := audit.Count(set)
	must(report.Open(t.Context(), set.Rows, audit.Options{Cache: filepath.Join(t.TempDir(), "cache")}))

	wants := []string{
		`labels data.csv: line 13: start "soon"`, `labels data.csv: line 8 (c.mp4): the label "Run"`,
		"range line 7 (c.mp4): 3 s to 9 s: the range runs past the end", "range line 8 (c.mp4): 20 s to 21 s: no frame lies in the range; the file has 100 frames",
		"unreadable line 11 (junk.mp4)", "unreadable line 12 (absent.mp4)",
		"copy line 2 (a.mp4): it is a copy of the test row a2.mp4", `copy line 4 (b.mp4): it is labelled "walk"`, `copy line 5 (b2.mp4): it is labelled "run"`,
	}
	if !slices.EqualFunc(report.Problems, wants, func(p audit.Problem, want string) bool {
		return strings.HasPrefix(fmt.Sprint(p.Kind, " ", p.Text), want)
	}) {
		t.Errorf("got %q", report.Problems)
	}
	if absent := set.Rows[10].Path; !strings.Contains(fmt.Sprint(report.Problems), "; looked for "+absent) {
		t.Errorf("no problem names %s", absent)
	}
	got := fmt.Sprint(report.Rows, report.Files, report.Groups, report.Seconds, report.Classes[1:], report.Notes)
	if want := "11 9 9 12.6 [{run 5 0 4 3.6 0.6 3} {walk 4 1 5 9 1 3}] [d2.mp4 is a copy of d.mp4]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
