package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/kinema/features/plane"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error is %v\nwant %s", err, want)
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func load(t *testing.T, location string) *Set {
	t.Helper()
	set, err := Load(location, Options{})
	must(t, err)
	return set
}

const cleanManifest = `path,label,group,split,start,end_frame
clips/é.avi,café,ann,train,1.5,84
clips/b.avi,run,bo,test,,
`

func manifestForms() map[string]string {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanManifest) }
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	header, _, _ := strings.Cut(cleanManifest, "\n")
	return map[string]string{
		"clean":              cleanManifest,
		"semicolons":         swap(",", ";", "1.5", "1,500"),
		"tabs":               swap(",", "\t"),
		"byte-order mark":    "\ufeff" + cleanManifest,
		"UTF-16":             wide,
		"CRLF":               swap("\n", "\r\n"),
		"CR":                 swap("\n", "\r"),
		"typed header":       swap("path", " Path", "label", "LABEL", "end_frame", "End Frame"),
		"title":              "Ann's \"clips, 2024\n\nsep=,\n" + cleanManifest,
		"empty rows":         swap("\n", "\n,,,,,\n \n"),
		"extra column":       swap("path", "notes,path", "clips", "\"one,\ntwo\",clips"),
		"padding":            swap(",", "\u00a0 , "),
		"short row":          swap(",,\n", ""),
		"repeated header":    swap("84\n", "84\n"+header+"\n"),
		"backslashes":        swap("/", `\`),
		"decomposed":         swap("é", "e\u0301"),
		"split spellings":    swap("train", "Training", "test", "TEST"),
		"frame as a decimal": swap("84", "84.0"),
		"h:mm:ss":            swap("1.5", "0:00:01.5"),
		"m:ss":               swap("1.5", `"00:01,50"`),
	}
}

func TestManifestAsUsersSaveIt(t *testing.T) {
	dir := t.TempDir()
	for form, text := range manifestForms() {
		t.Run(form, func(t *testing.T) {
			set := load(t, write(t, dir, "data.csv", text))
			for i := range set.Rows {
				set.Rows[i].Line, set.Rows[i].Name = 0, portable(set.Rows[i].Name)
			}
			equal(t, set.HasSplit, true)
			equal(t, set.Rows, []Row{
				{Path: filepath.Join(dir, "clips", "é.avi"), Name: "clips/é.avi", Label: "café", Group: "ann", Range: Range{Start: 1.5, EndFrame: 84}},
				{Path: filepath.Join(dir, "clips", "b.avi"), Name: "clips/b.avi", Label: "run", Group: "bo", Test: true},
			})
		})
	}
}

func TestManifestRefusals(t *testing.T) {
	const ranged = "path,label,start,end,start_frame,end_frame\n"
	for text, want := range map[string]string{
		"":                                    "found no header",
		"file,label\na,b":                     `the header has no "path" column`,
		"path,label\n":                        "no rows",
		"path,label,Label\na,b,c":             `line 1: the header has two "label"`,
		"title\n\npath,label\n\n,b":           "line 5: path is empty",
		"path,label\na,":                      "line 2: label is empty",
		"path,label\na,b,c":                   "line 2: 3 cells",
		"path,label\n\"a,b\nc,d":              "line 2: a quotation mark",
		"path,label\na,caf\xe9":               "line 2: label \"caf\\xe9\" is not UTF-8",
		"path,label\ns3://b/a,b":              "line 2: s3://b/a: this kind of URL",
		"path,label\na,sit up\nb,SitUp":       `line 3 (b): the label "SitUp" differs only in case, spacing or a full stop from "sit up" at line 2`,
		"path,label\na,run\nb,ｒｕｎ.":           `line 3 (b): the label "ｒｕｎ." differs only`,
		"path,label\na,b\n./a,c":              `line 3 (./a): labelled "c", but the same clip`,
		"path,label,split\na,b,val":           `line 2: split "val"`,
		"path,label,split\na,b\nc,d,test":     "line 2: split is empty",
		"path,label,group\na,b,g\nc,d":        "line 3: group is empty",
		"path;label;end\na;b;1.250":           `line 2: end "1.250" may be`,
		"path;label;end_frame\na;b;1,000":     `line 2: end_frame "1,000" may be`,
		"path\tlabel\tend_frame\na\tb\t1.000": `line 2: end_frame "1.000" may be`,
		ranged + `a,b,"1,250"`:                `line 2: start "1,250" may be`,
		ranged + "a,b,2,2":                    "line 2: end 2 is not after",
		ranged + "a,b,,0":                     "line 2: end 0 is not after",
		ranged + "a,b,,,9,3":                  "line 2: end_frame 3 is not after",
		ranged + "a,b,0,,0":                   "line 2: both start and start_frame",
		ranged + "a,b,NaN":                    `line 2: start "NaN" is not a time`,
		ranged + "a,b,-1":                     `line 2: start "-1" is not a time`,
		ranged + "a,b,0:75":                   `line 2: start "0:75" is not a time`,
		ranged + "a,b,1e400":                  `line 2: start "1e400" is too large`,
		ranged + "a,b,,,1.5":                  `line 2: start_frame "1.5" is not a whole`,
		"path,label,group,split\na,b,Ann,train\nc,d,ann,test":    `the group "ann" has both test row line 3 (c)`,
		"path,label,group,split\na,b,x,train\na,b,y,test":        "test row line 3 (a) may share frames",
		"path,label,split,start,end\na,b,train,0,1\na,b,test,1,": "test row line 3 (a) and training row line 2 (a) come from one file",
	} {
		path := write(t, t.TempDir(), "data.csv", text)
		_, err := Load(path, Options{})
		refused(t, err, path+": "+want)
	}
}

func TestOtherNumbersSettleTheDecimalMark(t *testing.T) {
	set := load(t, write(t, t.TempDir(), "data.csv", "path;label;start;end;stop\na;b;1.250;2.5"))
	equal(t, set.Rows[0].Range, Range{Start: 1.25, End: 2.5})
	equal(t, set.Notes, []string{set.Source + `: the column "stop" is not used`})
}

func TestPathsFindTheFileOnDisk(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "\u00e9/e\u0301.avi", "")
	manifest := write(t, dir, "lists/data.csv", "path,label\n..\\e\u0301\\\u00e9.avi,a")
	linked := filepath.Join(t.TempDir(), "linked")
	link(t, filepath.Dir(manifest), linked)
	t.Chdir(linked)
	for _, location := range []string{manifest, "data.csv", "../lists/data.csv"} {
		_, err := os.Stat(load(t, location).Rows[0].Path)
		must(t, err)
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	path := write(t, t.TempDir(), "film.mp4", "")
	must(t, os.Truncate(path, maxTableBytes+1))
	_, err := Load(path, Options{})
	refused(t, err, "the limit is 256 MiB")
}

const boxHeader = "path,frame,x,y,width,height\n"

func TestBoxes(t *testing.T) {
	dir := t.TempDir()
	boxes, err := LoadBoxes(write(t, dir, "boxes.csv", "Frame;Path;X;Y;Width;Height\r\n0;c\\a.avi;-1,5;2;3;4\r\n1;c/a.avi\r\n2.0;c/a.avi;5;6;7;8"))
	must(t, err)
	equal(t, boxes, Boxes{filepath.Join(dir, "c", "a.avi"): {
		0: plane.Rect{X: -1.5, Y: 2, W: 3, H: 4},
		2: plane.Rect{X: 5, Y: 6, W: 7, H: 8},
	}})
	for rows, want := range map[string]string{
		"a,0,1,1,0,1":              "line 2: width and height",
		"a,0,NaN,1,1,1":            `line 2: x "NaN"`,
		"a,0,1,1,1":                "line 2: height is empty",
		"a,-1,1,1,1,1":             `line 2: frame "-1"`,
		"a,0,1,1,1,1\na,0,2,1,1,1": "line 3: frame 0 of a already",
	} {
		_, err := LoadBoxes(write(t, dir, "boxes.csv", boxHeader+rows))
		refused(t, err, "boxes.csv: "+want)
	}
}

func TestPublicData(t *testing.T) {
	root := os.Getenv("KINEMA_DATA")
	if root == "" {
		t.Skip("KINEMA_DATA does not name the public data")
	}
	for location, want := range map[string]string{
		"weizmann/split1.csv": "45 train, 36 test, 9 classes",
		"weizmann/clips":      "90 train, 0 test, 10 classes",
		"scenes":              "1500 train, 750 test, 15 classes",
	} {
		train, test := load(t, filepath.Join(root, location)).Split()
		equal(t, fmt.Sprintf("%d train, %d test, %d classes", len(train), len(test), len(Classes(train))), want)
	}
	boxes, err := LoadBoxes(filepath.Join(root, "weizmann/boxes.csv"))
	must(t, err)
	for _, row := range load(t, filepath.Join(root, "weizmann/split1.csv")).Rows {
		if len(boxes[row.Path]) == 0 {
			t.Errorf("%s has no boxes", row.Name)
		}
	}
}
