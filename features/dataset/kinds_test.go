package dataset

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/sheet"
)

// A reading is a file of labels, and the rows or the error that it must give.
type reading struct {
	text    string
	options Options
	want    string
}

// checkReadings saves each text as a.csv, beside a.mp4, b.mp4 and day/c.mp4. A want that begins with ! is part of an error.
func checkReadings(t *testing.T, readings map[string]reading) {
	for name, r := range readings {
		t.Run(name, func(t *testing.T) {
			dir := tree(t, "a.mp4", "b.mp4", "day/c.mp4")
			t.Chdir(dir)
			if r.options.ClassFile != "" {
				r.options.ClassFile = write(t, dir, "classes.txt", r.options.ClassFile)
			}
			set, err := Load(write(t, dir, "a.csv", r.text), r.options)
			if want, isError := strings.CutPrefix(r.want, "!"); isError {
				refused(t, err, want)
				return
			}
			must(t, err)
			equal(t, strings.Join(described(dir, set.Rows), "; "), r.want)
		})
	}
}

var ownHeadings = Options{Columns: "path=Video, label=Behaviour,Start=From (s),end=To"}

var manifestReadings = map[string]reading{
	"own headings":         {"Video;label;Behaviour;From (s);To\na.mp4;x;walk;1,5;0:04", ownHeadings, "a.mp4 walk 1.5 s to 4 s"},
	"swapped headings":     {"path,label,start,end\na.mp4,x,4,1", Options{Columns: "start=end,end=start"}, "a.mp4 x 1 s to 4 s"},
	"a heading is absent":  {"Video,Behaviour,From (s),Until\na.mp4,walk,1,2", ownHeadings, `!the header has no "To" column`},
	"no headings given":    {"Video,Behaviour\na.mp4,walk", Options{}, "!--columns path=Video"},
	"an unknown name":      {"", Options{Columns: "file=Video"}, `!"file=Video" is not NAME=HEADING`},
	"a name twice":         {"", Options{Columns: "path=a,path=b"}, "!path is given twice"},
	"duration":             {"path,label,start,Secs\na.mp4,x,0.1,0.2", Options{Columns: "duration=Secs"}, "a.mp4 x 0.1 s to 0.3 s"},
	"an end is not missed": {"path,label,start,Stop\na.mp4,x,1,2", Options{}, `!say what "Stop" is`},
	"video root":           {"path,label\nc.mp4,x\nabsent.mp4,y", Options{VideoRoot: "day"}, "day/c.mp4 x; day/absent.mp4 y"},
	"moved":                {"path,label\n/old/day/c.mp4,x\nold/b.mp4,y", Options{VideoRoot: "."}, "day/c.mp4 x; b.mp4 y"},
	"from Windows":         {"path,label\nQ:\\Users\\Ann\\day\\c.mp4,x\n\\\\nas\\lab\\b.mp4,x", Options{VideoRoot: "."}, "day/c.mp4 x; b.mp4 x"},
	"a namesake":           {"path,label\nday/a.mp4,x", Options{VideoRoot: "."}, "day/a.mp4 x"},
	"not BORIS":            {"Video,Behaviour,From (s),To,Time,Status\na.mp4,x,1,2,noon,done", ownHeadings, "a.mp4 x 1 s to 2 s"},
	"two become one":       {"path,label\n/mon/a.mp4,x\n/tue/a.mp4,x", Options{VideoRoot: "."}, "!line 3: /mon/a.mp4 and /tue/a.mp4 would both be"},
	"an absent root":       {"path,label\na.mp4,x", Options{VideoRoot: "absent"}, "!absent: "},
	"the table's video":    {"start,end,label\n1,2,x", Options{}, "a.mp4 x 1 s to 2 s"},
	"a given video":        {"start,end,label\n1,2,x", Options{VideoRoot: "day/c.mp4"}, "day/c.mp4 x 1 s to 2 s"},
	"no video":             {"start,end,label\n1,2,x", Options{VideoRoot: "day"}, "!is called a; name the column"},
	"an unnamed path":      {"Clip,start,end,label\nb.mp4,1,2,x", Options{}, "!give --columns path=Clip"},
}

var listReadings = map[string]reading{
	"words":              {"a.mp4 sit up\r\n\r\n# more\r\nmy b 2.MP4\trun\r\n", Options{}, "a.mp4 sit up; my b 2.MP4 run"},
	"commas and quotes":  {"\ufeffa.mp4,x\n\"b.mp4\",\"y\"", Options{}, "a.mp4 x; b.mp4 y"},
	"folders as labels":  {"day\\c.mp4\nnight/c 2.mp4", Options{}, "day/c.mp4 day; night/c 2.mp4 night"},
	"folders of frames":  {"day/ann 1\nday/bo 0", Options{}, "day/ann 1; day/bo 0"},
	"names from 0":       {"ann 1\nbo 0", Options{ClassFile: "sit up\nwave\n"}, "ann wave; bo sit up"},
	"numbers first":      {"a.mp4 1\nday/c.mp4", Options{ClassFile: "1 wave 2\r\n2 day"}, "a.mp4 wave 2; day/c.mp4 day"},
	"numbers last":       {"a.mp4 7", Options{ClassFile: "name,id\nsit up,7\nrun,3"}, "a.mp4 sit up"},
	"in a manifest":      {"path,label\na.mp4,0", Options{ClassFile: "walk"}, "a.mp4 walk"},
	"counted from 1":     {"a.mp4 1\nb.mp4 2", Options{ClassFile: "walk\nrun"}, "!has no class 2; its lines count from 0"},
	"a number twice":     {"a.mp4 1", Options{ClassFile: "1 walk\n1 run"}, "!two classes have the number 1"},
	"no label":           {"a.mp4", Options{}, `!line 1: "a.mp4" is not a path and one label`},
	"times are no label": {"a.mp4 0 1.5 walk", Options{}, "!found no header"},
}

var frameReadings = map[string]reading{
	"a label column":  {"frame,label\n0,x\n1,x\n2,\n3,y\n4,x", Options{}, "a.mp4 x start to frame 2; a.mp4 y frame 3 to frame 4; a.mp4 x frame 4 to frame 5"},
	"either accent":   {"frame,label\n0,\u00e9\n1,e\u0301", Options{}, "a.mp4 \u00e9 start to frame 2"},
	"in any order":    {"path,frame,label\nb.mp4,8,x\na.mp4,5,x\nb.mp4,7,x\nb.mp4,10,x", Options{}, "a.mp4 x frame 5 to frame 6; b.mp4 x frame 7 to frame 9; b.mp4 x frame 10 to frame 11"},
	"every fifth":     {"frame,label\n5,x\n10,x\n20,y", Options{}, "a.mp4 x frame 5 to frame 15; a.mp4 y frame 20 to frame 25"},
	"a column each":   {"Frame;time;sit up;run\n0;0;1;0\n1;0,04;1,0;\n2;0,08;FALSE;TRUE\n3;0,12;0;0", Options{}, "a.mp4 sit up start to frame 2; a.mp4 run frame 2 to frame 3"},
	"both at once":    {"frame,x,z\n0,1,0\n10,1,1\n20,0,1", Options{}, "a.mp4 x start to frame 10; a.mp4 z frame 20 to frame 30"},
	"own headings":    {"n,act\n0,1", Options{Columns: "frame=n,label=act", ClassFile: "x\ny"}, "a.mp4 y start to frame 1"},
	"a slip":          {"frame,x\n" + strings.Repeat("1,1\n", 11) + "2,11", Options{}, `!line 13: "11" under "x" is neither 0 nor 1`},
	"no class at all": {"frame,speed\n0,2.5", Options{}, "!nothing in it has a label"},
}

func TestManifestsUnderOwnNames(t *testing.T) { checkReadings(t, manifestReadings) }
func TestLists(t *testing.T)                  { checkReadings(t, listReadings) }
func TestPerFrameTables(t *testing.T)         { checkReadings(t, frameReadings) }

func TestAFolderOfTables(t *testing.T) {
	dir := tree(t, "a.mp4", "b.MOV", "README.txt", "~$a.xlsx", "._a.csv")
	write(t, dir, "a.csv", "frame,label\n0,x")
	write(t, dir, "b.tsv", "start\tend\tlabel\n1\t2\ty")
	set := load(t, dir)
	equal(t, described(dir, set.Rows), []string{"a.mp4 x start to frame 1", "b.MOV y 1 s to 2 s"})
	equal(t, set.Lists, []string{filepath.Join(dir, "a.csv"), filepath.Join(dir, "b.tsv")})
	write(t, dir, "c.csv", "path,label,split\nc.mp4,x,test")
	_, err := Load(dir, Options{})
	refused(t, err, "c.csv: give groups and splits in every table or in none")
}

func TestLabelsAreToldFromFeatures(t *testing.T) {
	dir := tree(t, "a.mp4")
	for text, want := range map[string]bool{
		"frame,label\n0,1": true, "frame,walk,run\n0,0,1": true, "start,end,label,notes\n1,2,x,fine": true, "a.mp4 1": true,
		"Video file,Behaviour,From\na.mp4,x,1": true, oldEvents: true, newBouts: true,

		"frame,x,y,label\n0,1,2,a": false, "frame,u,v,class\n0,0,1,1": false, "start,end,gc,label\n1,2,0.5,a": false,
		"id,x,label\na.mp4,1,run": false, "a.mp4,1,2\nb.mp4,3,4": false, "1 1:2\n0 2:1": false, "1,2,a\n3,4,b": false,
		"Made 01/02/2024\nx,label\n1,a": false, "a/b,c/d,label\n1,2,a": false,
	} {
		if got := Is(write(t, dir, "b.csv", text), Options{}); got != want {
			t.Errorf("%q gave %t", text, got)
		}
	}
	equal(t, Is(write(t, dir, "a.csv", "start,end,duration,label\n1,3,2,x"), Options{}), true)
	equal(t, Is(write(t, dir, "a.csv", "frame,x,y,label\n1,3,2,x"), Options{}), false)
}

func TestReadGoesOnPastFaults(t *testing.T) {
	set, err := Read(write(t, t.TempDir(), "data.csv", "path,label,end\na,run\nb,,1\nc,Run\nd,run,x\ne,RUN\nf,run,1,2\ng,Run"), Options{})
	must(t, err)
	equal(t, len(set.Rows), 4)
	equal(t, len(set.Faults), 5)
	for i, want := range []string{"line 3: label is empty", `line 5: end "x"`, "line 7: 4 cells", `"Run" differs`, `"RUN" differs`} {
		refused(t, set.Faults[i], want)
	}
}

func TestLongLinesAreRefused(t *testing.T) {
	checkReadings(t, map[string]reading{
		"a line":     {"path,label\n" + strings.Repeat("a", sheet.MaxLineBytes), Options{}, "!line 2: longer than the limit of 32 MiB"},
		"a cell":     {"path,label\na," + strings.Repeat("b", 4097), Options{}, "!line 2: label is longer than 4096 bytes"},
		"a playlist": {swapped(newBouts, "#1:", "#1:"+strings.Repeat("b.mp4;", maxPlaylist)), Options{}, "!at most 1000 files"},
	})
}

func TestTooManyRowsAreRefused(t *testing.T) {
	r, err := newReader("list", t.TempDir(), Options{})
	must(t, err)
	r.set.Rows = make([]Row, maxRows)
	must(t, r.text("list", []byte("path,label\n"+strings.Repeat("a,b\n", 9))))
	equal(t, len(r.set.Rows), maxRows+1)
	_, err = r.finish()
	refused(t, err, "the limit of 1000000 rows")
}

// FuzzLabels covers every kind of text: manifests, BORIS exports, lists, per-frame tables, class files and boxes.
func FuzzLabels(f *testing.F) {
	for _, text := range manifestForms() {
		f.Add(text, "")
	}
	for _, readings := range []map[string]reading{manifestReadings, listReadings, frameReadings, borisReadings, slipReadings} {
		for _, r := range readings {
			f.Add(r.text, r.options.Columns)
			f.Add(r.options.ClassFile, "")
		}
	}
	f.Add(miniatureKTH, "")
	f.Add(boxHeader+"a.avi,0,1.5,2,3,4\n", "")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text, columns string) {
		r, err := newReader("data.csv", dir, Options{Columns: columns})
		if err != nil || strings.Contains(strings.ReplaceAll(text, "\x00", ""), "gs:") {
			return
		}
		r.video = filepath.Join(dir, "a.mp4")
		r.measure = func(_ context.Context, path string) (*video.Index, error) {
			return nil, &video.Error{Path: path, Err: errors.ErrUnsupported}
		}
		_ = r.text("data.csv", []byte(text))
		for _, row := range r.set.Rows {
			if p := row.Range; row.Label == "" || !filepath.IsAbs(row.Path) || p.Start < 0 || p.StartFrame < 0 || !p.Contains(p.StartFrame, p.Start) {
				t.Errorf("accepted %+v", row)
			}
		}
		_, _ = r.finish()
		_, _ = r.classNames("classes.txt", []byte(text))
		if top, err := readTop(filepath.Join(dir, "data.csv"), []byte(text)); err == nil {
			labelsClips(top, Options{})
		}
		boxes, _ := parseBoxes("boxes.csv", []byte(text), newLocator(dir))
		for _, clip := range boxes {
			for frame, box := range clip {
				if sound := frame >= 0 && box.W > 0 && box.H > 0 && box.X+box.Y <= 2*maxNumber; !sound {
					t.Errorf("accepted %v in frame %d", box, frame)
				}
			}
		}
	})
}
