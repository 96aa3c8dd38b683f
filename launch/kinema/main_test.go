package main

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/npy"
	"example.com/kinema/model"
)

// kinema makes a call, checks its exit code and that its messages are short and hold the given texts, and returns its output.
func kinema(t *testing.T, call string, code int, texts ...string) string {
	t.Helper()
	var out, log bytes.Buffer
	got := run(t.Context(), append([]string{"--cache", "cache"}, strings.Fields(call)...), &out, &log)
	if got != code || log.Len() > 1500 || strings.Contains(log.String(), "goroutine") {
		t.Fatalf("kinema %s: exit %d, want %d\n%s%s", call, got, code, &out, &log)
	}
	for _, text := range texts {
		if !strings.Contains(log.String(), text) {
			t.Errorf("kinema %s: %q is not in\n%s", call, text, &log)
		}
	}
	return out.String()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFromDemoOn(t *testing.T) {
	t.Chdir(t.TempDir())
	out := kinema(t, "demo --out d", exitDone, "motion: 30 extracted")
	for _, want := range []string{"new-run.mp4,run,", "new-wave.mp4,wave,", "new-jack.mp4,jack,"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is not in\n%s", want, out)
		}
	}
	kinema(t, "demo --out d", exitFailed, "d is not empty")

	t.Run("evaluate repeats the run's figures", func(t *testing.T) {
		var saved, again map[string]any
		data, _ := os.ReadFile("d/run/metrics.json")
		_, _ = json.Unmarshal(data, &saved), json.Unmarshal([]byte(kinema(t, "evaluate d/run d/clips/clips.csv --json", exitDone, " 0 extracted")), &again)
		for _, key := range []string{"accuracy", "mean_class_accuracy", "mean_average_precision", "frame_accuracy"} {
			if value, _ := saved[key].(float64); value < 0.9 || value > 1 || again[key] != value {
				t.Errorf("%s: %v, then %v", key, saved[key], again[key])
			}
		}
	})

	t.Run("a model is replaced only when asked, and flags beat the config", func(t *testing.T) {
		before, _ := os.ReadFile("d/run/model.kinema")
		kinema(t, "train d/clips/clips.csv --out d/run", exitFailed, "model.kinema already exists", "--force")
		if after, _ := os.ReadFile("d/run/model.kinema"); !bytes.Equal(before, after) {
			t.Fatal("the model changed")
		}
		write(t, "c.yaml", "method: root\ncontext: 3\nmirror: false\nformat: jsonl\n")
		kinema(t, "train d/clips/clips.csv --out d/run --force --config c.yaml --context 0", exitDone)
		if m, err := model.Load("d/run"); err != nil || m.Settings.Method != model.Root || *m.Settings.Context != 0 || *m.Settings.Mirror {
			t.Errorf("%+v, %v", m, err)
		}
	})

	t.Run("a bad input keeps its row", func(t *testing.T) {
		write(t, "=1+1.avi", "")
		rows := strings.Split(kinema(t, "predict d/run =1+1.avi d/clips/walk/person1.mp4 gone.avi", exitFailed, "=1+1.avi: ", "gone.avi: ", "2 of 3"), "\n")
		if len(rows) != 5 || rows[0] != "path,label,score" || rows[1] != "'=1+1.avi,," || !strings.HasPrefix(rows[2], "d/clips/walk/person1.mp4,walk,0.") || rows[3] != "gone.avi,," {
			t.Errorf("%q", rows)
		}
	})

	t.Run("the cache can be limited and cleared", func(t *testing.T) {
		kinema(t, "evaluate d/run d/clips/clips.csv --cache-limit 1MB", exitDone, " 0 extracted")
		if out := kinema(t, "cache", exitDone); !strings.Contains(out, " kB") && !strings.Contains(out, " 1.0 MB") {
			t.Errorf("after trimming: %s", out)
		}
		if out := kinema(t, "cache clear", exitDone); !strings.Contains(out, "holds 0 objects") {
			t.Errorf("after clearing: %s", out)
		}
	})

	t.Run("without ffmpeg", func(t *testing.T) {
		t.Setenv("PATH", "")
		kinema(t, "train d/clips/clips.csv --out new", exitFailed, "kinema: ffmpeg is not on the PATH")
		kinema(t, "predict d/run d/new-run.mp4", exitFailed, "kinema: ffmpeg is not on the PATH")
	})

	t.Run("interrupted", func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		interrupt()
		var out bytes.Buffer
		if code := run(ctx, strings.Fields("train d/clips/clips.csv --out new --cache cache"), &out, &out); code != exitInterrupted {
			t.Errorf("exit %d: %s", code, &out)
		}
	})
}

func TestExtract(t *testing.T) {
	t.Chdir(t.TempDir())
	clip := synth.Clip{W: 640, H: 480, FPS: 50, Seconds: 1}
	if err := clip.Save(t.Context(), "walk.avi"); err != nil {
		t.Fatal(err)
	}
	extracted := func(kind string, shape ...int) []float32 {
		kinema(t, "extract "+kind+" walk.avi --out x.npy", exitDone)
		data, _ := os.ReadFile("x.npy")
		values, err := npy.Read(bytes.NewReader(data), shape...)
		if err != nil {
			t.Fatal(err)
		}
		return values
	}
	extracted("efros", 25, efros.Height, efros.Width, efros.Channels)
	got := extracted("figure", 50, 4)[4*25:]
	if want, _ := clip.Box(0.5); !want.Contains(got[0]+got[2]/2, got[1]+got[3]/2) || math.Abs(float64(got[3]/want.H)-1) > 0.15 {
		t.Errorf("box %v, want %v", got[:4], want)
	}
}

func TestMistakes(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "one.csv", "path,label\na.avi,walk\nb.avi,walk\n")
	write(t, "gone.csv", "path,label\na.avi,walk\nb.avi,run\n")
	write(t, "c.yaml", "prats: 3\n")
	for call, text := range map[string]string{
		"trian":                                                  "Did you mean",
		"train --out run":                                        "DATA is missing",
		"train one.csv":                                          "out must name",
		"train one.csv --out run --method x":                     `method "x"`,
		"train one.csv --out run --runner x":                     `runner "x"`,
		"train one.csv --out run --parts 0":                      "above 0",
		"train one.csv --out run --cost NaN":                     "above 0",
		"train one.csv --out run --context -1":                   "context must be",
		"train one.csv --out r --config c.yaml":                  `c.yaml: there is no setting "prats"`,
		"train one.csv --out r --parts 3 --gamma 1":              "belong to",
		"train one.csv --out r --method svm --adaptation margin": "no adaptation",
		"kernel x.npy --out k.npy":                               "distance",
		"predict run":                                            "INPUT is missing",
		"extract efros a.avi --out a.avi":                        ".npy",
	} {
		kinema(t, call, exitWrongCall, text)
	}
	for call, text := range map[string]string{
		"train none.csv --out run":                "none.csv",
		"train one.csv --out run":                 `one.csv: all training rows have the label "walk"`,
		"train gone.csv --out run":                "gone.csv: there are no usable training rows",
		"train gone.csv --out one.csv/run":        "cannot be written",
		"train gone.csv --test one.csv --out run": "a.avi",
		"predict run a.avi":                       "run: there is no model here",
		"evaluate one.csv one.csv":                "one.csv: not a Kinema model",
		"extract figure a.avi --out a.npy":        "a.avi: ",
	} {
		kinema(t, call, exitFailed, text)
	}
	if left, _ := filepath.Glob("*"); len(left) != 4 {
		t.Errorf("failed calls left %v", left)
	}
}

func TestTablesAndKernels(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "train", "+1 1:1 2:9\n+1 1:2 2:8\n+1 1:1 2:7\n-1 1:8 3:1\n-1 1:9 2:1\n-1 1:7 2:2\n")
	write(t, "narrow", "-1 1:8\n")
	write(t, "wide", "# a comment\n1 2:8 9:4\n1 2:-8\n")
	write(t, "nan", "1 1:nan\n")
	kinema(t, "train train --test narrow --distance chi2 --gamma 0.5 --cost 3 --scale none --out run", exitDone, "γ = 0.5, C = 3")
	rows := strings.Split(kinema(t, "predict run narrow wide nan", exitFailed, "wide:3: feature 2 is negative", "nan", "2 of 4"), "\n")
	if !strings.HasPrefix(rows[1], "narrow:1,-1,0.") || !strings.HasPrefix(rows[2], "wide:2,1,0.") || rows[3] != "wide:3,," || rows[4] != "nan,," {
		t.Errorf("%q", rows)
	}
	kinema(t, "train train --test wide --distance chi2 --out other", exitFailed, "wide", "3", "negative")
	kinema(t, "train train --test train --out same", exitDone, "6 of the 6 rows")
	write(t, "huge", "1 1:1e30\n1 1:2e30\n2 1:-1e30\n2 1:-2e30\n")
	kinema(t, "train huge --scale none --out other", exitFailed, "huge: its values are so large")
	kinema(t, "train train --method mmhcrf --out other", exitFailed, "is a feature table")

	for name, values := range map[string][]float32{"x.npy": {0, 1, 3, 5}, "z.npy": {1, 0.5, 1, 0.5}, "bad.npy": {1, 1, -1, 1}} {
		var file bytes.Buffer
		_ = npy.Write(&file, values, 2, 2)
		write(t, name, file.String())
	}
	for flags, exponent := range map[string]float64{"l1 --gamma 0.1": 0.7, "l2 --gamma 0.1 --reliability z.npy": 1.3, "chi2 --gamma 0.3": 1.7, "l1": 1} {
		kinema(t, "kernel x.npy --out k.npy --distance "+flags, exitDone)
		data, _ := os.ReadFile("k.npy")
		if k, err := npy.Read(bytes.NewReader(data), 2, 2); err != nil || k[0] != 1 || k[1] != k[2] || math.Abs(float64(k[1])-math.Exp(-exponent)) > 1e-5 {
			t.Errorf("%s: %v, %v", flags, k, err)
		}
	}
	kinema(t, "kernel x.npy --distance l1 --out ./x.npy", exitFailed, "would be overwritten")
	kinema(t, "kernel bad.npy --distance chi2 --out k.npy", exitFailed, "bad.npy: row 2, column 1")
}
