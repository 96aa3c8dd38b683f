package pipelines_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/model"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

func formatOf(run string) int {
	archive := must(zip.OpenReader(filepath.Join(run, model.FileName)))
	defer func() { check(archive.Close()) }()
	var header struct{ Format int }
	check(json.Unmarshal(must(fs.ReadFile(archive, "model.json")), &header))
	return header.Format
}

// adapt trains with some settings of the kernel family, and returns the run's folder too.
func adapt(t *testing.T, data string, k model.KernelSettings) (*pipelines.Metrics, string) {
	request := pipelines.Training{Data: pipelines.Data{Location: data}, Settings: kernelSettings(model.PSKA, k), Out: t.TempDir()}
	return must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir(), Runner: runner.Direct})), request.Out
}

func TestBaselinesSearchOnlyWhatWasLeftOut(t *testing.T) {
	rows := blobs(t, 120, 0)
	for _, c := range []struct {
		given         model.KernelSettings
		tried, format int
	}{
		{model.KernelSettings{Adaptation: model.Margin, Sparsity: 0.5}, 2, 1},
		{model.KernelSettings{Adaptation: model.Selection}, 4, 2},
		{model.KernelSettings{Adaptation: model.Selection, Sparsity: 0.3}, 1, 2},
		{model.KernelSettings{Adaptation: model.Suppression, Lambda: 2, Shared: true}, 1, 2},
		{model.KernelSettings{Adaptation: model.Localised, Bands: 3}, 3, 2},
	} {
		metrics, run := adapt(t, rows, c.given)
		tried := slices.DeleteFunc(metrics.Candidates, func(o pipelines.Candidate) bool { return o.Adaptation != c.given.Adaptation })
		m := must(model.Load(run))
		if s := m.Settings; len(tried) != c.tried || formatOf(run) != c.format || s.Check() != nil ||
			c.given.Sparsity > 0 && s.Sparsity != c.given.Sparsity || c.given.Lambda > 0 && s.Lambda != c.given.Lambda {
			t.Errorf("%+v: tried %v, and saved %+v in format %d", c.given, tried, s, formatOf(run))
		}
		switch classifier := m.Vectors.Classifier; {
		case c.given.Bands > 0 && len(classifier.Gate.Ends) != c.given.Bands,
			c.given.Sparsity == 0.3 && (classifier.Rows.Cols != 9 || classifier.Width() != 13),
			classifier.Suppressed != (c.given.Adaptation == model.Suppression):
			t.Errorf("%+v gave another kind of classifier", c.given)
		}
	}
}

func TestBaselinesAreTriedOnlyWhenAskedFor(t *testing.T) {
	metrics, _ := adapt(t, blobs(t, 120, 0), model.KernelSettings{})
	tried := map[model.Adaptation]bool{}
	for _, c := range metrics.Candidates {
		tried[c.Adaptation] = true
	}
	if len(tried) != 3 || !tried[model.None] || !tried[model.Margin] || !tried[model.Neighbours] {
		t.Errorf("it tried %v", tried)
	}
}

func TestLocalisedKernelsFollowTheEncoding(t *testing.T) {
	_, run := adapt(t, stripes(t), model.KernelSettings{Adaptation: model.Localised})
	v := must(model.Load(run)).Vectors
	var histograms []int
	for _, span := range v.Encoding.Vocabulary.Spans() {
		histograms = append(histograms, span.End)
	}
	if !slices.Equal(v.Classifier.Gate.Ends, histograms) {
		t.Errorf("the bands end at %v, and the histograms at %v", v.Classifier.Gate.Ends, histograms)
	}
}

func TestASettingNeedsItsAdaptation(t *testing.T) {
	for want, k := range map[string]model.KernelSettings{
		"lambda needs one of the adaptations [margin localised suppression]":   {Adaptation: model.Selection, Lambda: 1},
		"sparsity needs one of the adaptations [margin selection suppression]": {Sparsity: 0.1},
		"shared needs": {Adaptation: model.Localised, Shared: true},
		"bands needs":  {Adaptation: model.Neighbours, Bands: 2},
		"under 1":      {Adaptation: model.Selection, Sparsity: 10},
		"from 1 to 64": {Adaptation: model.Localised, Bands: 65},
		"no gamma":     {Adaptation: model.Selection, Distance: "linear"},
	} {
		if err := kernelSettings(model.PSKA, k).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", k, err)
		}
	}
}
