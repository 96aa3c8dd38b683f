package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/kinema/features/synth"
)

func TestReconstructAndSummarize(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, action := range []string{"walk", "wave"} {
		for person := range 3 {
			clip, path := synth.Clip{Action: action, Person: person, Seconds: 1.2}, fmt.Sprintf("d/%s/person%d.mp4", action, person)
			if err := errors.Join(os.MkdirAll("d/"+action, 0o700), clip.Save(t.Context(), path)); err != nil {
				t.Fatal(err)
			}
		}
	}
	kinema(t, "train d --method svm --encoding words --distance l1 --out run -q", exitDone)
	for call, want := range map[string]string{
		"reconstruct run d/wave/person2.mp4 --end 1 --out r.mp4":                    "Rebuilt 25 frames from ",
		"summarize run/model.kinema --class walk --class wave --clusters 2 --out s": "; in all 33 wave\n",
	} {
		if out := kinema(t, call, exitDone); !strings.Contains(out, want) {
			t.Errorf("%s: %q is not in\n%s", call, want, out)
		}
	}
	kinema(t, "retrain d --registry versions --method root -q", exitDone)
	kinema(t, "summarize versions --class wave --clusters 1 --out v", exitDone)
	kinema(t, "summarize run --class walk --out s", exitFailed, "add --force")
	kinema(t, "summarize run --out t", exitWrongCall, "--class is missing")
	kinema(t, "summarize run --class walk --clusters 51 --out t", exitWrongCall, "from 1 to 50")
	kinema(t, "summarize run --class walk --clusters 50 --out t", exitFailed, "too few for 50 clusters")
	kinema(t, "reconstruct run d/wave/person2.mp4", exitWrongCall, "--out is missing")
	kinema(t, "reconstruct run absent.mp4 --out q.mp4", exitFailed, "absent.mp4: ")
	if err := os.Rename("d", "moved"); err != nil {
		t.Fatal(err)
	}
	kinema(t, "summarize run --class walk --out t", exitFailed, "have moved or changed", "with --data")

	write(t, "table.csv", "x,label\n"+strings.Repeat("0,a\n1,b\n0.1,a\n0.9,b\n", 5))
	kinema(t, "train table.csv --out tabular -q", exitDone)
	kinema(t, "reconstruct tabular moved/wave/person2.mp4 --out q.mp4", exitFailed, "trained on table rows, and only clips have fragments")
}
