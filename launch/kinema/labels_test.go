package main

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/pipelines"
)

// record saves a recording in which one person does each action for a second.
func record(t *testing.T, path string, person int, actions ...string) {
	t.Helper()
	var frames []plane.Bytes
	for _, action := range actions {
		for frame := range (synth.Clip{Action: action, Person: person, Seconds: 1}).Frames() {
			frames = append(frames, frame.Image)
		}
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := video.Write(t.Context(), path, 25, slices.Values(frames)); err != nil {
		t.Fatal(err)
	}
}

func metricsOf(t *testing.T) (m pipelines.Metrics) {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join("run", pipelines.MetricsName))
	if err := json.Unmarshal(text, &m); err != nil || m.Scores == nil {
		t.Fatalf("the run has no scores: %v", err)
	}
	return m
}

func TestMiniatureKTH(t *testing.T) {
	t.Chdir(t.TempDir())
	list := "Training: person01\r\nValidation: person02\r\nTest: person03\r\n"
	for person := 1; person <= 3; person++ {
		for _, action := range []string{"wave", "jack"} {
			name := fmt.Sprintf("person%02d_%s_d1", person, action)
			record(t, "kth/"+action+"/"+name+"_uncomp.avi", person, action, action)
			list += name + "\tframes\t1-25, 26-50\r\n"
		}
	}
	write(t, "kth/00sequences.txt", list)
	kinema(t, "train kth/00sequences.txt --method mmhcrf --context 0 --parts 6 --cost 1 --out run", exitDone, "8 training and 4 test clips, 2 classes, grouped by person")
	if m := metricsOf(t); m.Accuracy != 1 || m.Frames != 100 {
		t.Errorf("got %+v", m.Scores)
	}
}

func TestMiniatureOlympicSports(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, side := range []string{"train", "test"} {
		_ = os.MkdirAll("olympic/train_test_split/"+side, 0o700)
	}
	for _, action := range []string{"wave", "run"} {
		for person := 1; person <= 3; person++ {
			record(t, fmt.Sprintf("olympic/%s/v%d_00001_00025.avi", action, person), person, action)
		}
		write(t, "olympic/train_test_split/train/"+action+".txt", "v1_00001_00025\nv2_00001_00025\n")
		write(t, "olympic/train_test_split/test/"+action+".txt", "v3_00001_00025\n")
	}
	kinema(t, "train olympic/train_test_split --video-root olympic --method pska --encoding words --distance l1 --adaptation margin --out run -q", exitDone)
	if m := metricsOf(t); m.TrainingRows != 4 || m.Rows != 2 || m.MeanAveragePrecision != 1 {
		t.Errorf("got %+v", m.Scores)
	}
}

func TestMiniatureMITIndoor(t *testing.T) {
	t.Chdir(t.TempDir())
	lists := map[bool]string{}
	for i := range 8 {
		class, picture := []string{"shelves", "railings"}[i%2], image.NewGray(image.Rect(0, 0, 64, 64))
		for at := range picture.Pix {
			picture.Pix[at] = byte([]int{at / 64, at % 64}[i%2] / (4 + i/2) % 2 * 200)
		}
		var file strings.Builder
		_, _ = png.Encode(&file, picture), os.MkdirAll("mit/Images/"+class, 0o700)
		write(t, fmt.Sprintf("mit/Images/%s/%d.jpg", class, i), file.String())
		lists[i < 6] += fmt.Sprintf("%s/%d.jpg\n", class, i)
	}
	write(t, "mit/TrainImages.txt", lists[true])
	write(t, "mit/TestImages.txt", lists[false])
	if out := kinema(t, "check mit/TrainImages.txt --test mit/TrainImages.txt --video-root mit/Images", exitFailed); !strings.Contains(out, "Problems: 6") {
		t.Errorf("got %s", out)
	}
	kinema(t, "check mit/TrainImages.txt --test mit/TestImages.txt --video-root mit/Images", exitDone)
	kinema(t, "train mit/TrainImages.txt --test mit/TestImages.txt --video-root mit/Images --method pska --distance l1 --adaptation margin --out run -q", exitDone)
	if m := metricsOf(t); m.TrainingRows != 6 || m.Rows != 2 || m.Accuracy != 1 {
		t.Errorf("got %+v", m.Scores)
	}
}

func TestOnePartlyLabelledRecording(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "videos/day.mp4", 1, slices.Repeat([]string{"wave", "bend", "jack"}, 4)...)
	text := "Video;Behaviour;From;To\n"
	for at := 0; at < 12; at += 3 {
		text += fmt.Sprintf("Q:\\lab\\day.mp4;0;%d;%d\nQ:\\lab\\day.mp4;1;%d;%d\n", at, at+1, at+2, at+3)
	}
	write(t, "scores.csv", text)
	write(t, "classes.txt", "wave\njack\n")
	const flags = " --columns path=Video,label=Behaviour,start=From,end=To --video-root videos --classes classes.txt"
	const data = "scores.csv --complete" + flags

	kinema(t, "check scores.csv", exitFailed, "--columns path=Video")
	kinema(t, "check scores.csv --columns Video", exitWrongCall, "NAME=HEADING")
	if out := kinema(t, "check scores.csv"+flags, exitDone); !strings.Contains(out, "Rows: 8. Classes: 2.") || !strings.Contains(out, "Labelled seconds: 8.0.") {
		t.Errorf("got %s", out)
	}
	write(t, "bad.csv", text+"Q:\\lab\\day.mp4;0;20;21\nabsent.mp4;1;0;1\n")
	var found struct{ Problems []struct{ Kind string } }
	if out := kinema(t, "check bad.csv --json"+flags, exitFailed); json.Unmarshal([]byte(out), &found) != nil || fmt.Sprint(found.Problems) != "[{range} {unreadable}]" {
		t.Errorf("got %s", out)
	}

	kinema(t, "train --method root --out run "+data, exitDone, "only one recording")
	if m := metricsOf(t); !m.Estimate || m.TrainingRows != 12 || len(m.Classes) != 3 || m.Accuracy != 1 || !strings.Contains(m.Grouping, "stretch") {
		t.Errorf("got %+v", m)
	}

	retrain := func(want string) {
		t.Helper()
		if out := kinema(t, "retrain -q --method root --settle 0 --registry models "+data, exitDone); !strings.HasPrefix(out, want) {
			t.Errorf("got %s", out)
		}
	}
	retrain("promoted")
	retrain("unchanged: no file")
	write(t, "classes.txt", "wave\nstar jump\n")
	retrain("promoted")
}
