package pipelines_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

func ExampleSummarize() {
	cache, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(cache) }()

	request := pipelines.SummaryRequest{Classes: []string{"jump", "walk", "wave"}, Clusters: 3}
	request.Data.Location = clips
	summary, _ := pipelines.Summarize(context.Background(), request, pipelines.Execution{Cache: cache})
	for _, c := range summary.Clusters {
		fmt.Println(c.Labels)
	}
	// Unordered output:
	// map[jump:33]
	// map[walk:33]
	// map[wave:33]
}

func framesIn(t *testing.T, location string) (n int) {
	for _, err := range video.Frames(t.Context(), location, video.Options{}) {
		check(err)
		n++
	}
	return n
}

func TestReconstruct(t *testing.T) {
	dir := t.TempDir()
	e := pipelines.Execution{Cache: filepath.Join(dir, "cache")}
	r := pipelines.ReconstructRequest{Clip: filepath.Join(dir, "-<b>'%d\".avi"), Out: filepath.Join(dir, "-%d.mp4")}
	r.Data.Location = clips
	check(synth.Clip{Action: "wave", Person: 7, Seconds: 4.3}.Save(t.Context(), r.Clip)) // two sections
	got := must(pipelines.Reconstruct(t.Context(), r, e))
	if got.Frames != framesIn(t, r.Clip) || got.Frames != framesIn(t, r.Out) || got.Clips != 9 || !(max(got.Plain, got.Adapted) < got.Random) || got.Plain == got.Adapted {
		t.Errorf("got %+v", got)
	}
	if _, err := pipelines.Reconstruct(t.Context(), r, e); !errors.Is(err, pipelines.ErrOccupied) {
		t.Errorf("over an earlier video: %v", err)
	}
	r.Out = ""
	if again := must(pipelines.Reconstruct(t.Context(), r, pipelines.Execution{Cache: t.TempDir(), Runner: runner.Direct, Shards: 3})); !reflect.DeepEqual(again, got) {
		t.Errorf("on another runner: %+v, not %+v", again, got)
	}

	// A copy of a training clip is not rebuilt from that clip, but its second half is from its first.
	original := filepath.Join(clips, "wave", "p0.avi")
	check(os.WriteFile(r.Clip, must(os.ReadFile(original)), 0o600))
	if got := must(pipelines.Reconstruct(t.Context(), r, e)); got.Clips != 8 {
		t.Errorf("a training clip was rebuilt from %d clips", got.Clips)
	}
	r.Data.Location, r.Range = filepath.Join(dir, "halves.csv"), dataset.Range{StartFrame: 16}
	check(os.WriteFile(r.Data.Location, fmt.Appendf(nil, "path,label,start_frame,end_frame\n%s,a,0,16\n%[1]s,b,16,30\n", original), 0o600))
	if got := must(pipelines.Reconstruct(t.Context(), r, e)); got.Clips != 1 || got.Frames != 14 || got.Fragments != 4 {
		t.Errorf("half a clip: %+v", got)
	}

	r.Force = true
	for want, change := range map[string]func(*pipelines.ReconstructRequest){
		"no training clip is left": func(r *pipelines.ReconstructRequest) { r.Range = dataset.Range{} },
		"fewer than the 10 frames": func(r *pipelines.ReconstructRequest) { r.Range.EndFrame = 25 },
		"p0.avi is an input":       func(r *pipelines.ReconstructRequest) { r.Out = original },
		"\".avi is an input":       func(r *pipelines.ReconstructRequest) { r.Out = r.Clip },
		"must end in .mp4":         func(r *pipelines.ReconstructRequest) { r.Out = filepath.Join(dir, "x.gif") },
		"the end after it":         func(r *pipelines.ReconstructRequest) { r.Range = dataset.Range{Start: 2, End: 1} },
	} {
		bad := r
		change(&bad)
		if _, err := pipelines.Reconstruct(t.Context(), bad, e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not in: %v", want, err)
		}
	}
}

func TestSummaryOfAwkwardNamesInABucket(t *testing.T) {
	const label = `-<script>"../a%s`
	dir, bucket := t.TempDir(), filestest.Bucket(t)
	manifest := "path,label,start\n" + filepath.Join(clips, "jump", "p0.avi") + ",other,\nbroken.avi,other,\n"
	check(os.WriteFile(filepath.Join(dir, "broken.avi"), []byte("not a video"), 0o600))
	for person := range 2 {
		manifest += filepath.Join(clips, "wave", fmt.Sprintf("p%d.avi", person)) + `,"` + strings.ReplaceAll(label, `"`, `""`) + "\",0.4\n"
	}
	r := pipelines.SummaryRequest{Classes: []string{label}, Clusters: 2, Out: files.Join(bucket, "summary")}
	r.Data.Location = filepath.Join(dir, "clips.csv")
	check(os.WriteFile(r.Data.Location, []byte(manifest), 0o600))
	e := pipelines.Execution{Cache: filepath.Join(dir, "cache")}
	s := must(pipelines.Summarize(t.Context(), r, e))
	if s.Fragments != 12 || len(s.Skipped) != 1 || s.Skipped[0].Path != "broken.avi" {
		t.Errorf("got %+v", s)
	}
	for _, c := range s.Clusters {
		strip := must(png.DecodeConfig(bytes.NewReader(must(files.Read(t.Context(), files.Join(r.Out, c.Filmstrip))))))
		example := c.Examples[0]
		if strip.Width < 960 || example.Label != label || example.StartFrame < 10 || framesIn(t, files.Join(r.Out, example.Video)) != 10 {
			t.Errorf("a strip of %d pixels, for %+v", strip.Width, example)
		}
	}
	if _, err := pipelines.Summarize(t.Context(), r, e); !errors.Is(err, pipelines.ErrOccupied) {
		t.Errorf("over an earlier summary: %v", err)
	}
	filestest.Plant(t, files.Join(r.Out, "notes.txt"), "mine")
	r.Force, r.Clusters = true, 1
	one := must(pipelines.Summarize(t.Context(), r, e))
	if left := must(files.List(t.Context(), r.Out)); len(left) != 4+len(one.Clusters[0].Examples) {
		t.Errorf("the folder holds %v", left)
	}
}

func TestFootageOfARun(t *testing.T) {
	dir := t.TempDir()
	data, moved, run := filepath.Join(dir, "data"), filepath.Join(dir, "moved"), filepath.Join(dir, "run")
	check(os.CopyFS(data, os.DirFS(clips)))
	heard := &recorder{}
	e := pipelines.Execution{Cache: filepath.Join(dir, "cache"), Monitor: heard}
	must(pipelines.Train(t.Context(), pipelines.Training{Data: pipelines.Data{Location: data}, Settings: model.Settings{Method: model.Root}, Out: run}, e))
	summarise := func(location, class, want string) int {
		t.Helper()
		s, err := pipelines.Summarize(t.Context(), pipelines.SummaryRequest{
			Footage: pipelines.Footage{Run: run, Data: pipelines.Data{Location: location}}, Classes: []string{class}, Plain: true,
		}, e)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Fatalf("%q is not in: %v", want, err)
		} else if err != nil {
			return 0
		}
		return s.Clips
	}
	summarise("", "run", `there is no class "run"; the classes are ["jump" "walk" "wave"]`)
	check(os.Rename(filepath.Join(data, "wave", "p0.avi"), filepath.Join(data, "wave", "p1.avi")))
	if n := summarise("", "wave", "<nil>"); n != 1 {
		t.Errorf("%d clips were used", n)
	}
	heard.expect(t, "wave/p1.avi: it has changed since training; left out", "wave/p0.avi: ")
	check(os.Rename(data, moved))
	summarise("", "wave", "all 9 have moved or changed")
	check(os.Remove(filepath.Join(run, "rows.json")))
	summarise("", "wave", "has no rows.json")
	if n := summarise(moved, "jump", "<nil>"); n != 3 {
		t.Errorf("%d clips were used", n)
	}
}
