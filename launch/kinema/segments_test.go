package main

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

// walkThenWave moves to a new folder with a stored model, whose class "wave" has the given name, and a synthetic
// recording of walking, waving and a frozen picture, two seconds each.
func walkThenWave(t *testing.T, wave string) {
	m, err := model.Load("../../testdata/format1/mmhcrf.kinema")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	m.Classes[slices.Index(m.Classes, "wave")] = wave
	if err := cmp.Or(m.Save("m.kinema"), video.Write(t.Context(), "a.mp4", 25, func(yield func(plane.Bytes) bool) {
		var shown plane.Bytes
		for _, action := range []string{"walk", "wave", ""} {
			for f := range (synth.Clip{Action: action, Person: 40}).Frames() {
				if action != "" {
					shown = f.Image
				}
				yield(shown)
			}
		}
	})); err != nil {
		t.Fatal(err)
	}
}

func matches(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("%q does not match\n%.1000s", pattern, text)
	}
}

func contentOf(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestSegmentsInEveryForm(t *testing.T) {
	walkThenWave(t, "=<b>/../x")
	out := kinema(t, "predict m.kinema gone.mp4 a.mp4 --summary sum.csv --scores all.csv --clips cut", exitFailed, "gone.mp4: ", "1 of 2 inputs")
	matches(t, out, `^path,start,end,label,score\ngone.mp4,,,,\na.mp4,0.000,2.000,walk,0.\d{4}\na.mp4,2.000,3.9\d0,'=<b>/../x,.*\na.mp4,3.9\d0,6.000,background,.*\n$`)
	matches(t, contentOf("sum.csv"), `(?s)^path,label,count,seconds,first_onset,error\ngone.mp4,,,,,.*a.mp4,walk,1,2.000,0.000,\na.mp4,'=<b>/../x,1,1.9\d0,2.000,\n.*a.mp4,unsure,0,0.000,,\n$`)
	matches(t, contentOf("all.csv"), `^path,frame,start,end,label,score_.*,score_background\n(a.mp4,.*\n){149}a.mp4,149,5.960,6.000,background,(0.0000,)+1.0000\n$`)

	out = kinema(t, "predict m.kinema a.mp4 --format vtt --overlay o.mp4 --clips cut", exitDone)
	matches(t, out, `^WEBVTT\n\n00:00:00.000 --> 00:00:02.000\nwalk\n\n00:00:02.000 --> .*\n=&lt;b&gt;/../x\n\n`)
	clips, _ := filepath.Glob("cut/*")
	if want := "a_00000.000_walk.mp4 a_00000.000_walk_2.mp4 a_00002.000_b-x.mp4 a_00002.000_b-x_2.mp4"; strings.ReplaceAll(filepath.ToSlash(strings.Join(clips, " ")), "cut/", "") != want {
		t.Errorf("the clips are %q", clips)
	}
	for path, want := range map[string]int{"o.mp4": 150, "cut/a_00000.000_walk.mp4": 50} {
		if index, err := video.Scan(t.Context(), path); err != nil || len(index.Times) != want {
			t.Errorf("%s: %v, %v", path, index, err)
		}
	}
	out = kinema(t, "predict m.kinema a.mp4 --segments --format jsonl --crop 160x6+0+0", exitDone)
	matches(t, out, `^{"path":"a.mp4","start":0.000,"end":6.000,"label":"background","score":1}\n$`)

	before := contentOf("a.mp4")
	for call, text := range map[string]string{
		"--overlay a.mp4": "a.mp4 already exists", "--summary x.csv --scores ./x.csv": "two outputs",
		"a.mp4 --format vtt": "one recording", "--overlay o.txt": "must end in", "--summary no/x.csv": "no/x.csv",
	} {
		matches(t, kinema(t, "predict m.kinema a.mp4 "+call, exitFailed, text), "^$")
	}
	kinema(t, "predict m.kinema a.mp4 --segments --unsure 60", exitWrongCall, "from 0 to 1")
	if contentOf("a.mp4") != before {
		t.Error("the input has changed")
	}

	write(t, "half.mp4", before[:len(before)*3/4]+strings.Repeat("\x00", len(before)-len(before)*3/4))
	out = kinema(t, "predict m.kinema half.mp4 --overlay half-o.mp4", exitFailed, "half.mp4: ", "1 of 1 inputs")
	if matches(t, out, `(?s)\nhalf.mp4,0.000,[12].\d+,walk,.*\nhalf.mp4,,,,\n$`); contentOf("half-o.mp4") == "" {
		t.Error("the overlay of a damaged file was not kept")
	}
}

func TestEvaluateSegments(t *testing.T) {
	walkThenWave(t, "wave")
	for manifest, want := range map[string]pipelines.SegmentFigures{
		"path,label,start,end\na.mp4,walk,0,2\na.mp4,wave,2.5,3.9\n":                        {Seconds: 3.4, FrameAccuracy: 1, SegmentF1: 1},
		"path,label,start_frame,end_frame\na.mp4,walk,0,50\na.mp4,jump,50,95\n":             {Seconds: 3.8, FrameAccuracy: 2 / 3.8, SegmentF1: 0.5},
		"path,label,start,end\na.mp4,walk,0,2\na.mp4,background,4,6.5\ngone.mp4,wave,1,5\n": {Seconds: 8, FrameAccuracy: 0.5, SegmentF1: 2.0 / 3},
	} {
		write(t, "rows.csv", manifest)
		var got pipelines.SegmentScores
		_ = json.Unmarshal([]byte(kinema(t, "evaluate m.kinema rows.csv --segments --json", exitDone)), &got)
		if math.Abs(got.Seconds-want.Seconds)+math.Abs(got.FrameAccuracy-want.FrameAccuracy)+math.Abs(got.SegmentF1-want.SegmentF1) > 1e-6 {
			t.Errorf("%s gives %+v", manifest, got)
		}
	}
	write(t, "some.csv", "path,label,start,end\na.mp4,walk,0,2\n")
	// The two seconds of waving are now scored, as background.
	matches(t, kinema(t, "evaluate m.kinema some.csv --segments --complete", exitDone), `(?s)\(6.0 s\).*frame accuracy +0.6[67]\d+\n.* 0.6667\n`)
	write(t, "rows.csv", "path,label,start,end\na.mp4,walk,0,2\na.mp4,background,4,6.5\ngone.mp4,wave,1,5\n")
	matches(t, kinema(t, "evaluate m.kinema rows.csv --segments", exitDone, "gone.mp4 (1 s to 5 s): "), `counted as wrong: 1\n\n  frame accuracy +0.5000\n`)
}

func TestCueTimesGoPastADay(t *testing.T) {
	if got := cueTime("90061.007"); got != "25:01:01.007" {
		t.Error(got)
	}
}
