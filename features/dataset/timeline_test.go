package dataset

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

// film writes a black video of 25 frames a second.
func film(t *testing.T, dir, name string, seconds int) {
	t.Helper()
	frames := slices.Repeat([]plane.Bytes{{W: 16, H: 16, Pix: make([]byte, 16*16)}}, 25*seconds)
	must(t, video.Write(t.Context(), filepath.Join(dir, name), 25, slices.Values(frames)))
}

func TestTimelines(t *testing.T) {
	dir := t.TempDir()
	film(t, dir, "a.mp4", 20)
	complete := Options{Complete: true}
	for name, r := range map[string]reading{
		"unlabelled time is left alone": {"x,2,4", Options{}, "x 2 s to 4 s"},
		"one label may overlap itself":  {"x,1,3\nx,2,4", Options{}, "x 1 s to 3 s; x 2 s to 4 s"},
		"one within another":            {"x,1,9\ny,3,4\ny,8.9,12", Options{}, "x 1 s to 3 s; x 4 s to 8.9 s; y 9 s to 12 s"},
		"a sliver goes":                 {"x,1,3\ny,1.1,5", Options{}, "y 3 s to 5 s"},
		"nothing lies past the end":     {"x,15\ny,10,20", Options{}, "y 10 s to 15 s"},
		"seconds and frames":            {"x,1,4\ny,,,75,200", Options{}, "x frame 25 to frame 75; y frame 100 to frame 200"},
		"background": {"x,0.5,5\ny,9.5,15", complete,
			"x 0.5 s to 5 s; y 9.5 s to 15 s; background 5 s to 9.5 s; background 15 s to 20 s"},
		"background is sampled": {"x,0,2", complete,
			"x start to 2 s; background 4 s to 6 s; background 10 s to 12 s; background 16 s to 18 s"},
		"background in frames": {"x,,,0,400", complete, "x start to frame 400; background frame 400 to frame 500"},
		"whole background": {"x,0.5,2", Options{Complete: true, WholeBackground: true},
			"x 0.5 s to 2 s; background start to 0.5 s; background 2 s to 20 s"},
		"a dispute is no background": {"x,0,12\ny,8,20.5", complete, "x start to 8 s; y 12 s to 20.5 s"},
		"the user's own background":  {"x,0,9\nBackground,9,18", complete, "x start to 9 s; background 9 s to 18 s; background 18 s to 20 s"},
	} {
		set := loadWith(t, write(t, dir, "a.csv", "label,start,end,start_frame,end_frame\n"+r.text), r.options)
		if got := strings.ReplaceAll(strings.Join(described(dir, set.Rows), "; "), "a.mp4 ", ""); got != r.want {
			t.Errorf("%s: got %s", name, got)
		}
	}

	set := loadWith(t, write(t, dir, "a.csv", "label,start,end,group,split\nx,3,6,am,train\nx,14,17,pm,test"), complete)
	equal(t, described(dir, set.Rows[2:]), []string{"a.mp4 background start to 3 s", "a.mp4 background 17 s to 20 s test"})
	equal(t, set.Rows[2].Group+set.Rows[3].Group, "ampm")

	set = load(t, write(t, dir, "a.csv", "label,start,end,group\nx,1,9,ann\ny,3,5.5,bo\nx,10,11,cy"))
	equal(t, set.Notes, []string{
		set.Source + ": left out about 2.5 s that have several labels at once, first in a.mp4 (3 s to 5.5 s)",
		set.Source + `: "y" never occurs alone, so none of it is left`,
	})
	set = load(t, write(t, dir, "a.csv", "label,start,end,group\nx,1,9,bo\nx,3,5,ann\nx,9,11,cy"))
	equal(t, set.Rows[0].Group+set.Rows[1].Group+set.Rows[2].Group, "annanncy")
	_, err := Load(write(t, dir, "a.csv", "label,start,end\nx,1,2\ny,1,2"), Options{})
	refused(t, err, "nothing is left")
}

// labelsAt returns the labels of the rows that hold a frame.
func labelsAt(rows []Row, frame int) string {
	holders := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !r.Range.Contains(frame, 0) })
	return strings.Join(Classes(holders), "")
}

func TestEveryFrameKeepsItsOneLabel(t *testing.T) {
	const grid, frames = 10, 1000 // No remnant on this grid is a sliver.
	index := new(video.Index)
	for i := range frames {
		index.Times = append(index.Times, float64(i)/25)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var written, left []Row
		for range 1 + random.IntN(12) {
			start := grid * random.IntN(frames/grid)
			written = append(written, Row{Label: string(rune('a' + random.IntN(3))), Range: Range{StartFrame: start, EndFrame: start + grid*(1+random.IntN(20))}})
		}
		line := newTimeline(written, index)
		for i := range written {
			left = append(left, line.without(i, line.disputed())...)
		}
		background := line.background()
		for frame := 0; frame < frames; frame += grid / 2 {
			want := labelsAt(written, frame)
			if got := labelsAt(left, frame); len(want) < 2 && got != want || len(want) > 1 && got != "" || want != "" && labelsAt(background, frame) != "" {
				t.Fatalf("frame %d of %v became %v and %v", frame, written, left, background)
			}
		}
		for _, piece := range background {
			if r := piece.Range; r.EndFrame > frames || r.EndFrame-r.StartFrame < 25 || len(background) > max(len(written), fewestPieces) {
				t.Fatalf("%v has the background %v", written, background)
			}
		}
	}
}

func TestStretchesKeepBoutsWhole(t *testing.T) {
	var rows []Row
	for i := 47; i >= 0; i-- { // Four rows in turn have each label.
		rows = append(rows, Row{Path: "a", Name: "a", Label: fmt.Sprint(i / 4 % 3), Range: Range{Start: float64(i), End: float64(i + 1)}})
	}
	stretches, groups := Stretches(rows), map[string]bool{}
	for i, row := range stretches {
		equal(t, row.Group, stretches[i-i%4].Group)
		groups[row.Group] = true
	}
	equal(t, len(groups), stretchCount)
	equal(t, stretches[47].Group, "a, stretch 1")
	rows[0].Path = "b"
	equal(t, Stretches(rows), nil)
}

func TestCopies(t *testing.T) {
	early, late := Range{End: 5}, Range{Start: 5}
	rows := []Row{
		{Path: "a1", Label: "x", Range: early}, {Path: "a2", Name: "a2", Label: "x", Range: late, Test: true},
		{Path: "b1", Name: "b1", Label: "x"}, {Path: "b2", Name: "b2", Label: "y", Range: late},
		{Path: "c1", Label: "x", Group: "p", Range: early}, {Path: "c2", Label: "y", Group: "q", Range: late},
		{Path: "d1", Label: "x", Group: "r", Range: early}, {Path: "d1", Label: "y", Group: "s", Range: late, Test: true},
	}
	content := func(path string) string { return path[:1] }
	equal(t, Copies(rows, content), []string{
		"it is a copy of the test row a2", "", `it is labelled "x", but is a copy of b2, which is labelled "y"`,
		`it is labelled "y", but is a copy of b1, which is labelled "x"`, "", "", "", "",
	})
	JoinCopies(rows[4:], content)
	equal(t, rows[4].Group+rows[5].Group+rows[6].Group+rows[7].Group, "pprs")
}
