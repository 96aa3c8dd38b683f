package pipelines_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/synth"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

// blobs writes a table of three classes in signed columns of very different sizes. A share of its values is wild.
func blobs(t *testing.T, rows int, wild float64) string {
	random := rand.New(rand.NewPCG(1, 1))
	lines := []string{"label,split,constant,a,b,c,d,e,f,g,h,i,j,k,l"}
	for i := range rows {
		line := fmt.Sprintf("c%d,%s,7", i%3, []string{"train", "test"}[i/3%2])
		for j := range 12 {
			value := random.NormFloat64()
			if j%3 == i%3 {
				value += 1.5
			}
			if random.Float64() < wild {
				value += 200 * (random.Float64() - 0.5)
			}
			line += fmt.Sprintf(",%g", value*math.Pow(10, float64(j%5-2)))
		}
		lines = append(lines, line)
	}
	path := filepath.Join(t.TempDir(), "blobs.csv")
	check(os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}

// stripes writes class folders of images whose stripes run across or down, and returns a folder of each split.
func stripes(t *testing.T) string {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(2, 2))
	for i := range 24 {
		picture, period := image.NewGray(image.Rect(0, 0, 60+i, 50)), 2+2*random.Float64()
		for p := range picture.Pix {
			along := []int{p / picture.Stride, p % picture.Stride}[i%2]
			picture.Pix[p] = uint8(120 + 60*math.Sin(float64(along)/period) + 30*random.Float64())
		}
		path := filepath.Join(dir, []string{"train", "train", "test"}[i%3], []string{"across", "down"}[i%2], fmt.Sprint(i, ".png"))
		check(os.MkdirAll(filepath.Dir(path), 0o700))
		file := must(os.Create(path))
		check(errors.Join(png.Encode(file, picture), file.Close()))
	}
	return dir
}

func kernelSettings(method model.Method, k model.KernelSettings) model.Settings {
	return model.Settings{Method: method, KernelSettings: k}
}

// TestEveryMethod is what each method must do on each input that it takes.
func TestEveryMethod(t *testing.T) {
	videos, pictures, rows := training(t, t.TempDir()).Data.Location, stripes(t), blobs(t, 180, 0)
	for name, c := range map[string]struct {
		data     string
		settings model.Settings
	}{
		"root":                  {videos, model.Settings{Method: model.Root}},
		"mmhcrf":                {videos, model.Settings{Method: model.MMHCRF}},
		"hcrf":                  {videos, model.Settings{Method: model.HCRF}},
		"registered features":   {videos, kernelSettings(model.SVM, model.KernelSettings{Features: "changes"})},
		"registered classifier": {rows, model.Settings{Method: "centroids"}},
		"trajectories":          {videos, kernelSettings(model.SVM, model.KernelSettings{Encoding: encode.Fisher})},
		"images":                {pictures, kernelSettings(model.Auto, model.KernelSettings{Encoding: encode.Fisher})},
		"images as words":       {pictures, model.Settings{Method: model.PSKA}},
		"table":                 {rows, model.Settings{}},
		"linear":                {rows, kernelSettings(model.SVM, model.KernelSettings{Distance: kernel.Linear, Balance: true})},
		"neighbours":            {rows, kernelSettings(model.PSKA, model.KernelSettings{Adaptation: model.Neighbours})},
		"margin":                {rows, kernelSettings(model.PSKA, model.KernelSettings{Adaptation: model.Margin})},
		"selection":             {rows, kernelSettings(model.PSKA, model.KernelSettings{Adaptation: model.Selection})},
		"suppression":           {rows, kernelSettings(model.PSKA, model.KernelSettings{Adaptation: model.Suppression})},
		"localised":             {rows, kernelSettings(model.PSKA, model.KernelSettings{Adaptation: model.Localised})},
		"margin, one z in l1":   {rows, kernelSettings(model.PSKA, model.KernelSettings{Adaptation: model.Margin, Shared: true, Distance: kernel.L1})},
	} {
		t.Run(name, func(t *testing.T) {
			request := pipelines.Training{Data: pipelines.Data{Location: c.data}, Settings: c.settings, Out: t.TempDir(), Force: true}
			cache := t.TempDir()
			metrics := must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: cache}))
			if metrics.Accuracy < 0.9 || c.settings.Adaptation != "" && metrics.Settings.Adaptation != c.settings.Adaptation {
				t.Errorf("%+v, %+v", metrics.Settings, metrics.Scores)
			}
			loaded := must(pipelines.Evaluate(t.Context(), request.Out, request.Data, pipelines.Execution{Cache: cache}))
			if !slices.Equal(loaded.Classes, metrics.Classes) {
				t.Errorf("the saved model scores %+v, not %+v", loaded.Classes, metrics.Classes)
			}
			first := must(model.Load(request.Out)).Digest()
			must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir(), Runner: runner.Direct, Shards: 3, RoundsPerJob: 2}))
			if must(model.Load(request.Out)).Digest() != first {
				t.Error("another runner gives another model")
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			stopper := &recorder{onAdvance: func(string) { cancel() }}
			if _, err := pipelines.Train(ctx, request, pipelines.Execution{Cache: t.TempDir(), Monitor: stopper}); !errors.Is(err, context.Canceled) {
				t.Errorf("when cancelled: %v", err)
			}
		})
	}
}

func train(t *testing.T, data string, s model.Settings) *pipelines.Metrics {
	request := pipelines.Training{Data: pipelines.Data{Location: data}, Settings: s, Out: t.TempDir()}
	return must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir(), Runner: runner.Direct}))
}

func TestAdaptationIsChosenOnlyWhereItHelps(t *testing.T) {
	if clean := train(t, blobs(t, 600, 0), model.Settings{}); clean.Settings.Adaptation != model.None || clean.Settings.Method != model.SVM {
		t.Errorf("on clean data: %+v", clean.Settings)
	}
	wild := blobs(t, 900, 0.2)
	plain, adapted := train(t, wild, model.Settings{Method: model.SVM}), train(t, wild, model.Settings{})
	if adapted.Settings.Adaptation != model.Neighbours || adapted.Accuracy < plain.Accuracy+0.02 {
		t.Errorf("on wild data: %.3f with %+v, and %.3f without", adapted.Accuracy, adapted.Settings, plain.Accuracy)
	}
}

func TestTestRowsChangeNothing(t *testing.T) {
	digestOf := func(path string) string {
		request := pipelines.Training{Data: pipelines.Data{Location: path}, Out: t.TempDir()}
		must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir(), Runner: runner.Direct}))
		return must(model.Load(request.Out)).Digest()
	}
	path := blobs(t, 120, 0)
	before := digestOf(path)
	check(os.WriteFile(path, []byte(strings.ReplaceAll(string(must(os.ReadFile(path))), "c1,test,7", "c2,test,-9000")), 0o600))
	if digestOf(path) != before {
		t.Error("the model depends on the test rows")
	}
}

func TestAwkwardTables(t *testing.T) {
	for name, text := range map[string]string{
		"two rows":             "1 1:0\n2 1:1\n",
		"one example":          "1 1:0\n1 1:0.1\n1 1:0.2\n2 1:5\n2 1:5.1\n2 1:5.2\n3 1:9\n",
		"contradicting copies": strings.Repeat("1 1:1\n2 1:1\n1 1:0\n2 1:3\n", 5),
		"all the same":         strings.Repeat("1 1:1 2:4\n2 1:1 2:4\n", 6),
		"huge values":          "1 1:1e38\n1 1:2e38\n1 1:3e38\n2 1:-1e38\n2 1:-2e38\n2 1:-3e38\n",
	} {
		path := filepath.Join(t.TempDir(), "table")
		check(os.WriteFile(path, []byte(text), 0o600))
		if metrics := train(t, path, model.Settings{Method: model.PSKA}); metrics.TrainingRows != strings.Count(text, "\n") || !metrics.Solver[0].Converged {
			t.Errorf("%s: %+v", name, metrics)
		}
	}
}

func TestOneGroupAClassIsCutForCrossValidation(t *testing.T) {
	path := blobs(t, 240, 0)
	text := strings.Replace(string(must(os.ReadFile(path))), "constant", "group", 1)
	check(os.WriteFile(path, []byte(regexp.MustCompile(`(c\d),(\w+),7`).ReplaceAllString(text, "$1,$2,$1$2")), 0o600))
	if metrics := train(t, path, model.Settings{Method: model.SVM}); metrics.Accuracy < 0.9 || metrics.Candidates[0].Accuracy < 0.8 {
		t.Errorf("%+v", metrics)
	}
}

func TestAutoComparesTheFamilies(t *testing.T) {
	// Both classes have every action. Only the scenery, a person's own, tells them apart.
	dir := t.TempDir()
	for i := range 12 {
		class := fmt.Sprint("place", i%2)
		check(os.MkdirAll(filepath.Join(dir, class), 0o700))
		clip := synth.Clip{Action: synth.Actions[i/2], Person: i % 2, Seconds: 0.8}
		check(clip.Save(t.Context(), filepath.Join(dir, class, fmt.Sprint(i, ".avi"))))
	}
	if metrics := train(t, dir, model.Settings{}); metrics.Settings.Method != model.SVM ||
		!strings.Contains(strings.Join(metrics.Choices, "\n"), "the kernel family, because it was right on") {
		t.Errorf("%+v", metrics)
	}
}

func TestAutoLeavesThePartFamilyWhenNothingMoves(t *testing.T) {
	dir := t.TempDir()
	for i := range 8 {
		action := []string{"walk", "wave"}[i%2]
		check(os.MkdirAll(filepath.Join(dir, action), 0o700))
		check(synth.Clip{Action: action, Person: i, Seconds: 0.04}.Save(t.Context(), filepath.Join(dir, action, fmt.Sprint(i, ".avi"))))
	}
	if metrics := train(t, dir, model.Settings{}); metrics.Settings.Method != model.SVM || len(metrics.Skipped) > 0 ||
		!strings.Contains(strings.Join(metrics.Choices, "\n"), "a moving figure was found in only 0") {
		t.Errorf("%+v", metrics)
	}
}
