package pipelines_test

import (
	"context"
	"fmt"
	"html"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/synth"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

// reported trains a model, and returns its figures and its report.
func reported(t *testing.T, request pipelines.Training, cache string) (*pipelines.Metrics, string) {
	t.Helper()
	metrics, err := pipelines.Train(context.Background(), request, pipelines.Execution{Cache: cache})
	if err != nil {
		t.Fatal(err)
	}
	return metrics, string(must(files.Read(context.Background(), files.Join(request.Out, pipelines.ReportName))))
}

// section returns the markup of one of a report's sections, and its text.
func section(page, id string) (markup, text string) {
	markup = regexp.MustCompile(`(?s)<section id="` + id + `">.*?</section>`).FindString(page)
	return markup, html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(markup, ""))
}

func TestReportOfClipsFindsAPlantedLabel(t *testing.T) {
	dir, manifest := t.TempDir(), "path,label,group,split\n"
	for _, action := range []string{"jump", "walk", "wave"} {
		for person := range 6 {
			name, label := fmt.Sprintf("%s 100%% it's %d.avi", action, person), action
			if action == "walk" && person == 1 {
				label = "wave"
			}
			check(synth.Clip{Action: action, Person: person, Seconds: 1.2, Mirror: person%2 == 0}.Save(context.Background(), filepath.Join(dir, name)))
			manifest += fmt.Sprintf("%s,<script>%s,p%d,%s\n", name, label, person, []string{"train", "test"}[person/4])
		}
	}
	request := pipelines.Training{Data: pipelines.Data{Location: filepath.Join(dir, "clips.csv")}, Out: t.TempDir()}
	request.Settings.Method = model.MMHCRF
	check(os.WriteFile(request.Data.Location, []byte(manifest+"gone.avi,<script>walk,p5,test\n"), 0o600))
	metrics, page := reported(t, request, t.TempDir())

	if s := metrics.Suspects; len(s) != 1 || s[0].Path != "walk 100% it's 1.avi" || s[0].LooksLike != "<script>walk" {
		t.Errorf("the suspects are %+v", s)
	}
	if markup, text := section(page, "suspects"); !strings.Contains(text, "walk 100% it's 1.avi") || strings.Count(markup, "<img ") != 3 {
		t.Errorf("the suspects' section says %s", text)
	}
	if markup, text := section(page, "parts"); strings.Count(markup, "<image ") != 3*3 || strings.Count(markup, "<rect ") != 3*3*10 {
		t.Errorf("the parts' section lacks pictures, and says %s", text)
	}
	if _, text := section(page, "skipped"); !strings.Contains(text, "gone.avi") || strings.Contains(page, "<script") {
		t.Errorf("the page has a script, or its last section says %s", text)
	}
	for key, figure := range map[string]float64{"accuracy": metrics.Accuracy, "frame_accuracy": metrics.FrameAccuracy} {
		if in := metrics.Intervals[key]; metrics.Groups != 2 || !(in.Low < figure-0.3 && figure < in.High) {
			t.Errorf("%s is %.2f, in %v by %d groups", key, figure, in, metrics.Groups)
		}
	}
}

func TestReportOfATableFindsPlantedLabelsAndValues(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "rows.csv")
	planted, table := []int{6, 60, 120, 180, 240}, "label,split,a,b,c,d,e,f,g,h,i"
	for line := 2; line < 300; line++ {
		label := line % 3
		if slices.Contains(planted, line) {
			label = 1
		}
		table += fmt.Sprintf("\nc%d,%s", label, []string{"train", "test"}[line%2])
		for column := range 9 {
			value := random.NormFloat64()
			if column%3 == line%3 {
				value += 3
			}
			if line == 10 && column == 6 || line == 11 && column == 8 {
				value = 1e4
			}
			table += fmt.Sprint(",", value)
		}
	}
	check(os.WriteFile(path, []byte(table), 0o600))
	request := pipelines.Training{Data: pipelines.Data{Location: path}, Out: t.TempDir()}
	request.Settings.Adaptation = model.Neighbours
	metrics, page := reported(t, request, t.TempDir())

	for _, line := range planted {
		if !slices.ContainsFunc(metrics.Suspects, func(s pipelines.Suspect) bool { return s.Path == fmt.Sprint(path, ":", line) && s.LooksLike == "c0" }) {
			t.Errorf("line %d is not among %+v", line, metrics.Suspects)
		}
	}
	if len(metrics.Suspects) > len(planted) {
		t.Errorf("there are %d suspects", len(metrics.Suspects))
	}
	_, text := section(page, "reliability")
	for _, want := range []string{":10c1g", ":11c2i"} {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in %s", want, text)
		}
	}
	if _, text := section(page, "choices"); strings.Count(text, "(chosen)") != 1 {
		t.Errorf("the choices are %s", text)
	}
}

func TestEveryRunHasItsOwnReport(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		unsplit := filepath.Join(t.TempDir(), "rows.csv")
		check(os.WriteFile(unsplit, regexp.MustCompile(`,(split|train|test)`).ReplaceAll(must(os.ReadFile(blobs(t, 90, 0))), nil), 0o600))
		tiny := filepath.Join(t.TempDir(), "tiny.csv")
		check(os.WriteFile(tiny, []byte("label,x\na,1\nb,2\n"), 0o600))
		for data, want := range map[string]string{blobs(t, 90, 0): "45 test rows", unsplit: "As an estimate", tiny: "There are no scores"} {
			_, page := reported(t, pipelines.Training{Data: pipelines.Data{Location: data}, Out: files.Join(folder, "run"), Force: true}, t.TempDir())
			if _, text := section(page, "scores"); !strings.Contains(text, want) {
				t.Errorf("%q is not in %s", want, text)
			}
		}
	})
}
