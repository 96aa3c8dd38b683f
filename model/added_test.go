package model

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"

	"example.com/kinema/features/trajectory"
	"example.com/kinema/learn/matrix"
)

type wordy struct{ Values []float64 }

func (*wordy) Width() int   { return 3 }
func (*wordy) Check() error { return nil }
func (*wordy) Decide(_ context.Context, rows [][]float32) (matrix.Dense, error) {
	return matrix.New(len(rows), 2), nil
}

type wrapped struct{ trajectory.Options }

func init() {
	RegisterClassifier("wordy", Learner[*wordy]{})
	RegisterFeatures("wrapped", Clips, 7, func(Settings) wrapped { return wrapped{} })
}

func TestWhatIsAddedIsSavedOrRefused(t *testing.T) {
	m := must(Load(fixture("svm")))
	m.Vectors.Classifier, m.Vectors.Added = nil, &Added{"wordy", &wordy{[]float64{1.5}}}
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		t.Fatal(err)
	}
	if back := must(unpack(bytes.NewReader(file.Bytes()), int64(file.Len()))); back.Vectors.Added.Classifier.(*wordy).Values[0] != 1.5 {
		t.Errorf("it came back as %+v", back.Vectors.Added)
	}
	m.Vectors.Added.Classifier = &wordy{make([]float64, maxPieces)}
	if err := m.Write(io.Discard); err == nil || !strings.Contains(err.Error(), "too many values") {
		t.Errorf("a model that could never be opened: %v", err)
	}
	files := members("svm")
	files[headerName].Data = bytes.Replace(files[headerName].Data, []byte(`"classifier"`), []byte(`"added": {"method": "forest"}, "other"`), 1)
	if _, err := Read(files); err == nil || err.Error() != `it needs the method "forest", which this program has not registered` {
		t.Error(err)
	}
	if err := (Settings{Method: "wordy", Cost: 1}).Check(); err == nil || !strings.Contains(err.Error(), "has no cost") {
		t.Error(err)
	}
}

func TestEmbeddedFeaturesKeepTheirKind(t *testing.T) {
	d, shrunk := NewDescriptors(Clips, Settings{KernelSettings: KernelSettings{Features: "wrapped"}}).ShrunkTo(100)
	if text := string(must(d.MarshalJSON())); shrunk || text != `{"version":7,"wrapped":{}}` {
		t.Error(text, shrunk)
	}
}
