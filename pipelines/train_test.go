package pipelines_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

// clips is a folder of class folders: three synthetic people doing three actions.
var clips string

func TestMain(m *testing.M) {
	clips = must(os.MkdirTemp("", "kinema-test-"))
	defer func() { _ = os.RemoveAll(clips) }()
	for _, action := range []string{"jump", "walk", "wave"} {
		check(os.Mkdir(filepath.Join(clips, action), 0o700))
		for person := range 3 {
			path := filepath.Join(clips, action, fmt.Sprintf("p%d.avi", person))
			check(synth.Clip{Action: action, Person: person, Seconds: 1.2}.Save(context.Background(), path))
		}
	}
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func ExampleTrain() {
	dir, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(dir) }()

	training := pipelines.Training{Data: pipelines.Data{Location: clips}, Out: filepath.Join(dir, "run")}
	training.Data.GroupPattern = `p\d`
	metrics, err := pipelines.Train(context.Background(), training, pipelines.Execution{Cache: filepath.Join(dir, "cache")})
	fmt.Println(metrics.TrainingRows, "clips; accuracy", metrics.Accuracy, "on", metrics.Rows, "clips of", metrics.ScoredOn, err)
	// Output: 9 clips; accuracy 1 on 3 clips of held-out groups <nil>
}

// recorder keeps what a run says, and can act when a stage advances.
type recorder struct {
	sync.Mutex
	stage     string
	said      []string
	onAdvance func(stage string)
}

func (r *recorder) Begin(stage, _ string, _ int) { r.stage = stage }
func (r *recorder) Status(string)                {}
func (r *recorder) End(summary string)           { r.Note(r.stage + ": " + summary) }
func (r *recorder) Note(text string)             { r.said = append(r.said, text) }
func (r *recorder) Warn(text string)             { r.Note(text) }
func (r *recorder) Advance() {
	r.Lock()
	defer r.Unlock()
	if r.onAdvance != nil {
		r.onAdvance(r.stage)
	}
}

func (r *recorder) expect(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(r.said, "\n"), text) {
			t.Errorf("%q is not in %q", text, r.said)
		}
	}
}

// training returns a request whose manifest has the third person as its test, then the extra rows.
func training(t *testing.T, dir string, extra ...string) pipelines.Training {
	rows := []string{"path,label,split,start_frame,end_frame"}
	for _, path := range must(filepath.Glob(filepath.Join(clips, "*", "*"))) {
		split := map[bool]string{false: "train", true: "test"}[strings.HasSuffix(path, "2.avi")]
		rows = append(rows, fmt.Sprintf("%s,%s,%s,,", path, filepath.Base(filepath.Dir(path)), split))
	}
	manifest := filepath.Join(dir, "clips.csv")
	check(os.WriteFile(manifest, []byte(strings.Join(append(rows, extra...), "\n")), 0o600))
	return pipelines.Training{Data: pipelines.Data{Location: manifest}, Settings: model.Settings{Method: model.MMHCRF}, Out: t.TempDir()}
}

func digest(t *testing.T, e pipelines.Execution) string {
	request := training(t, t.TempDir())
	must(pipelines.Train(t.Context(), request, e))
	return must(model.Load(request.Out)).Digest()
}

func TestSameModelHoweverItRuns(t *testing.T) {
	want := digest(t, pipelines.Execution{Cache: t.TempDir()})
	for _, e := range []pipelines.Execution{{Runner: runner.Direct}, {Shards: 7, RoundsPerJob: 5}, {Runner: runner.Direct, Shards: 3, RoundsPerJob: 2}} {
		if e.Cache = t.TempDir(); digest(t, e) != want {
			t.Errorf("%+v gives another model", e)
		}
	}

	cache, rounds := t.TempDir(), 0
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := training(t, t.TempDir())
	_, err := pipelines.Train(ctx, interrupted, pipelines.Execution{Cache: cache, Monitor: &recorder{onAdvance: func(stage string) {
		if stage == "parts" {
			if rounds++; rounds == 3 {
				interrupt()
			}
		}
	}}})
	if !errors.Is(err, context.Canceled) || len(must(os.ReadDir(interrupted.Out))) > 0 {
		t.Fatalf("the interrupted run ended with %v", err)
	}
	resumed := new(recorder)
	if digest(t, pipelines.Execution{Cache: cache, Monitor: resumed}) != want {
		t.Error("a resumed run gives another model")
	}
	resumed.expect(t, "0 extracted, 9 from the cache", "resuming after round 3")

	check(filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			err = os.Truncate(path, must(entry.Info()).Size()/2)
		}
		return err
	}))
	if digest(t, pipelines.Execution{Cache: cache}) != want {
		t.Error("a damaged cache gives another model")
	}
}

func TestBadClipsAreListedAndCount(t *testing.T) {
	dir, whole := t.TempDir(), must(os.ReadFile(filepath.Join(clips, "walk", "p0.avi")))
	for name, data := range map[string][]byte{"empty.avi": nil, "cut.avi": whole[:len(whole)/2], "text.avi": []byte("not a video")} {
		check(os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	check(video.Write(t.Context(), filepath.Join(dir, "blank.avi"), 25, slices.Values(slices.Repeat([]plane.Bytes{plane.New[uint8](64, 48)}, 20))))
	check(synth.Clip{Action: "bend"}.Save(t.Context(), filepath.Join(dir, "bend.avi")))
	request := training(t, dir, "empty.avi,walk,train,,", "text.avi,sit,train,,", filepath.Join(clips, "walk", "p0.avi")+",walk,train,500,600",
		"missing.avi,walk,test,,", "cut.avi,walk,test,,", "blank.avi,wave,test,,", "bend.avi,bend,test,,")
	said := new(recorder)
	metrics := must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir(), Monitor: said}))

	said.expect(t, "empty.avi: ", "text.avi: ", "no frame lies in the range", `no training row of "sit"`,
		"missing.avi: no such file", "cut.avi: ", "blank.avi: no moving figure", `bend.avi: the model was not trained on the label "bend"`)
	if metrics.TrainingRows != 6 || len(metrics.Skipped) != 3 || len(metrics.Unscored) != 4 || math.Abs(metrics.Accuracy-3.0/7) > 1e-9 || metrics.FrameAccuracy > 3.0/7 {
		t.Errorf("%+v, %+v", metrics, metrics.Scores)
	}
}

func TestCopyOfATestClipIsNotTrainedOn(t *testing.T) {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "copy.avi"), must(os.ReadFile(filepath.Join(clips, "walk", "p2.avi"))), 0o600))
	said := new(recorder)
	metrics := must(pipelines.Train(t.Context(), training(t, dir, "copy.avi,walk,train,,"), pipelines.Execution{Cache: t.TempDir(), Monitor: said}))
	if said.expect(t, "copy.avi: it is a copy of the test row"); metrics.TrainingRows != 6 || metrics.Rows != 3 {
		t.Errorf("%+v", metrics)
	}
}

func TestLeftAndRightCanBeClasses(t *testing.T) {
	dir := t.TempDir()
	for person := range 3 {
		for class, mirror := range map[string]bool{"go left": true, "go right": false} {
			check(os.MkdirAll(filepath.Join(dir, class), 0o700))
			check(synth.Clip{Person: person, Mirror: mirror, Seconds: 1}.Save(t.Context(), filepath.Join(dir, class, fmt.Sprint(person, ".avi"))))
		}
	}
	request := pipelines.Training{Data: pipelines.Data{Location: dir}, Settings: model.Settings{Method: model.Root, PartSettings: model.PartSettings{Context: new(0)}}, Out: t.TempDir()}
	if metrics := must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir()})); metrics.FrameAccuracy < 0.99 || *metrics.Settings.Mirror {
		t.Errorf("%+v, %+v", metrics, metrics.Scores)
	}
}

func TestWeizmann(t *testing.T) {
	data := os.Getenv("KINEMA_DATA")
	if data == "" {
		t.Skip("KINEMA_DATA is not set, so there is no real video to test on")
	}
	request := pipelines.Training{Data: pipelines.Data{Location: filepath.Join(data, "weizmann", "split1.csv")}, Settings: model.Settings{Method: model.MMHCRF}, Out: t.TempDir()}
	if metrics := must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir()})); metrics.Rows != 36 || metrics.Accuracy < 0.97 || metrics.FrameAccuracy < 0.96 {
		t.Errorf("%+v", metrics.Scores)
	}
}

func ExampleEvaluate() {
	cache, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(cache) }()

	scores, err := pipelines.Evaluate(context.Background(), "../testdata/format1/root.kinema", pipelines.Data{Location: clips}, pipelines.Execution{Cache: cache})
	fmt.Println(scores.ScoredOn, scores.Rows, err)
	// Output: all rows 9 <nil>
}
