package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

// bouts saves a synthetic recording of two seconds of each action, with up to so many grey levels of noise. In "rest" the figure freezes.
func bouts(t *testing.T, path string, person, noise int, actions ...string) {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(person), 0))
	if err := video.Write(t.Context(), path, 25, func(yield func(plane.Bytes) bool) {
		for _, action := range actions {
			var pose plane.Bytes
			for f := range (synth.Clip{Action: strings.Replace(action, "rest", "wave", 1), Person: person}).Frames() {
				if action != "rest" || pose.Pix == nil {
					pose = f.Image
					pose.Pix = slices.Clone(pose.Pix)
				}
				shown := pose
				shown.Pix = make([]uint8, len(pose.Pix))
				for i, level := range pose.Pix {
					shown.Pix[i] = uint8(min(max(int(level)+random.IntN(2*noise+1)-noise, 0), 255))
				}
				yield(shown)
			}
		}
	}); err != nil {
		t.Fatal(err)
	}
}

func TestAStillClassIsFound(t *testing.T) {
	for _, c := range []struct {
		method  string
		noise   int
		oneFile bool // the tracker then holds on to the figure as it comes to rest
	}{{"auto", 6, true}, {"mmhcrf", 0, false}, {"root", 6, true}} {
		t.Run(c.method, func(t *testing.T) {
			t.Chdir(t.TempDir())
			rows, actions := "path,label,start,end,group\n", []string{"walk", "wave", "rest"}
			for person := range 3 {
				for i, action := range actions {
					name, start := fmt.Sprint(action, person, ".mp4"), 0
					if !c.oneFile {
						bouts(t, name, person, c.noise, action)
					} else if name, start = fmt.Sprint(person, ".mp4"), 2*i; i == 0 {
						bouts(t, name, person, c.noise, actions...)
					}
					rows += fmt.Sprintf("%s,%s,%d,%d,%d\n", name, action, start, start+2, person)
				}
			}
			write(t, "rows.csv", rows)
			kinema(t, "train rows.csv -q --out run --method "+c.method, exitDone)
			if m, err := model.Load("run"); err != nil || !slices.Equal(m.Still, []string{"rest"}) {
				t.Fatalf("%v: %s", err, contentOf("run/metrics.json"))
			}
			bouts(t, "new.mp4", 1, c.noise, "walk", "rest", "rest", "rest", "rest")
			matches(t, kinema(t, "predict run new.mp4 --segments", exitDone), `score\nnew.mp4,0.000,(1.[89]|2.[012])\d+,walk,.*\nnew.mp4,.*,10.000,rest,.*\n$`)
			bouts(t, "rest.mp4", 1, c.noise, "rest")
			matches(t, kinema(t, "predict run rest.mp4", exitDone), `rest.mp4,rest,`)
			matches(t, kinema(t, "evaluate run rows.csv -q", exitDone), `rest +3 of 3`)
		})
	}
}

func TestEvaluateKnowsTrainingRowsAndCrops(t *testing.T) {
	t.Chdir(t.TempDir())
	for person := range 3 {
		bouts(t, fmt.Sprint(person, ".mp4"), person, 0, "walk", "wave", "walk")
	}
	const header = "path,label,start,end\n"
	write(t, "train.csv", header+"0.mp4,walk,0,2\n0.mp4,wave,2,4\n1.mp4,walk,0,2\n1.mp4,wave,2,4\n")
	kinema(t, "train train.csv -q --out run --method root --crop 160x112+0+8", exitDone)
	if m, err := model.Load("run"); err != nil || m.Still != nil {
		t.Errorf("an ordinary model has still classes, or %v", err)
	}
	write(t, "copy.mp4", contentOf("1.mp4"))
	// The first overlaps a training row, and the second is a copy of one. The others are new.
	write(t, "mixed.csv", header+"0.mp4,wave,2.5,3.5\ncopy.mp4,walk,0,2\n0.mp4,walk,4,6\n2.mp4,wave,2,4\n2.mp4,swim,4,6\n")
	for _, call := range []string{"evaluate run mixed.csv -q", "evaluate run/model.kinema mixed.csv -q --segments"} {
		matches(t, kinema(t, call, exitDone, "trained on 2 of these 5 rows", `not trained on the label "swim"`), `flatter it: 2 of 5\n`)
		matches(t, kinema(t, call+" --json", exitDone), `"rows_trained_on": 2,`)
	}
	// Above the training crop nothing moves.
	var other pipelines.SegmentScores
	_ = json.Unmarshal([]byte(kinema(t, "evaluate run train.csv --segments --json --crop 160x6+0+0", exitDone)), &other)
	if other.TrainedOn == nil || *other.TrainedOn != 0 || other.Seconds != 8 || other.FrameAccuracy != 0 {
		t.Errorf("in another arena: %+v", other)
	}
	kinema(t, "evaluate run train.csv -q --crop 160x6+0+0", exitFailed, "no moving figure")

	kinema(t, "retrain train.csv -q --registry versions --method root --settle 0", exitDone)
	matches(t, kinema(t, "evaluate versions train.csv -q", exitDone), `flatter it: [1-4] of 4\n`)
}

// closedOutput fails as standard output does once its reader has gone.
type closedOutput struct{}

func (closedOutput) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: os.Stdout.Name(), Err: syscall.EPIPE}
}

func TestNoFileIsLeftHalfWrittenOrMisnamed(t *testing.T) {
	walkThenWave(t, "wave")
	kinema(t, "predict m.kinema a.mp4 --summary t.XLSX", exitWrongCall, "end the name in .csv")
	for _, outputs := range []string{"--overlay o.mp4 --scores s.csv", "--overlay o.mp4 --summary t.csv"} {
		if code := run(t.Context(), strings.Fields("predict m.kinema a.mp4 "+outputs), closedOutput{}, io.Discard); code != exitClosedOutput {
			t.Errorf("%s: exit %d", outputs, code)
		}
		if left, _ := filepath.Glob(".kinema*"); left != nil {
			t.Errorf("%s leaves %v", outputs, left)
		}
		_ = os.Remove("o.mp4") // it may have been finished
	}
}
