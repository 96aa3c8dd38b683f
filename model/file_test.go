package model

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/kinema/features/synth"
)

// fixture returns a stored model, in whichever format it was written.
func fixture(name string) string {
	return must(filepath.Glob(filepath.Join("..", "testdata", "format*", name+".kinema")))[0]
}

// members returns a stored model's file, unpacked.
func members(name string) fstest.MapFS {
	archive := must(zip.OpenReader(fixture(name)))
	defer func() { _ = archive.Close() }()
	return membersOf(&archive.Reader)
}

func membersOf(archive *zip.Reader) fstest.MapFS {
	unpacked := fstest.MapFS{}
	for _, member := range archive.File {
		unpacked[member.Name] = &fstest.MapFile{Data: must(fs.ReadFile(archive, member.Name))}
	}
	return unpacked
}

var tableModels = []string{"svm", "linear", "neighbours", "margin"}

func TestStoredModelsStillWork(t *testing.T) {
	clip := filepath.Join(t.TempDir(), "clip.avi")
	for class, action := range []string{"walk", "wave"} {
		if err := (synth.Clip{Action: action, Person: 40}).Save(t.Context(), clip); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"root", "mmhcrf", "hcrf", "trajectories", "words"} {
			if p := must(must(Load(fixture(name))).Predict(t.Context(), clip, nil)); p.Class != class {
				t.Errorf("%s on %s: %+v", name, action, p)
			}
		}
	}
	for class, label := range []string{"across", "down"} {
		if p := must(must(Load(fixture("sift"))).Predict(t.Context(), filepath.Join("..", "testdata", label+".png"), nil)); p.Class != class {
			t.Errorf("sift on %s: %+v", label, p)
		}
	}
	// These were trained on points round (0, 0, 100) and (4, 4, 500).
	for _, name := range append([]string{"selection", "suppression", "localised"}, tableModels...) {
		p := must(must(Load(fixture(name))).Vectors.Classify(t.Context(), [][]float32{{0.2, -0.1, 90}, {4, 3.8, 520}, {1}}))
		if p[0].Class != 0 || p[1].Class != 1 || p[1].Scores[1] < 0.8 || p[2].Scores != nil {
			t.Errorf("%s: %+v", name, p)
		}
	}
}

func TestDamagedModelsAreRefused(t *testing.T) {
	for _, c := range []struct{ model, member, old, new, cause string }{
		{"mmhcrf", headerName, `"format": 1`, `"format": 99`, "newer version"},
		{"mmhcrf", headerName, `"context": 0`, `"context": 1000000000`, "does not fit"},
		{"mmhcrf", headerName, `1536`, `1536000000000`, "cannot have the shape"},
		{"mmhcrf", headerName, `"walk"`, `"wave"`, "listed twice"},
		{"mmhcrf", headerName, `"labels": 10`, `"labels": -1`, "part labels"},
		{"mmhcrf", headerName, `"width": 16`, `"width": 1600`, "does not fit"},
		{"mmhcrf", "frames/saliency.npy", "'shape'", "'shaep'", "saliency.npy is damaged"},
		{"mmhcrf", "frames/saliency.npy", " \n", " \n\x00\x00\xc0\x7f", "NaN"},
		{"svm", headerName, `"classifier"`, `"other"`, "must have a classifier"},
		{"svm", headerName, `"count": 3`, `"count": 4`, "does not fit"},
	} {
		files := members(c.model)
		files[c.member].Data = bytes.ReplaceAll(files[c.member].Data, []byte(c.old), []byte(c.new))
		if _, err := Read(files); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("with %q: %v", c.new, err)
		}
	}

	file := must(os.ReadFile(fixture("root")))
	flipped := bytes.Clone(file)
	flipped[len(flipped)/2] ^= 1
	for name, data := range map[string][]byte{"empty": nil, "cut": file[:len(file)/2], "flipped": flipped} {
		path := filepath.Join(t.TempDir(), name)
		_ = os.WriteFile(path, data, 0o600)
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
