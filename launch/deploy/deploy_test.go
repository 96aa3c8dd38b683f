package deploy_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"google.golang.org/api/cloudscheduler/v1"
	"google.golang.org/api/run/v1"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// decode reads YAML or JSON into a type of Google's published API, and refuses any field that the type lacks.
func decode[T any](text string) (value T, err error) {
	var tree any
	if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
		return value, err
	}
	data, err := json.Marshal(tree)
	if err != nil {
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	return value, err
}

func TestSchedulerStartsTheCloudRunJob(t *testing.T) {
	text := read(t, "cloud-run-job.yaml")
	job, err := decode[run.Job](text)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := decode[run.Job](strings.Replace(text, "maxRetries", "retries", 1)); err == nil {
		t.Error("a misspelt field passed")
	}
	if !strings.Contains(text, "maxRetries: 0") {
		t.Error("a rejected version would be retried")
	}
	schedule, err := decode[cloudscheduler.Job](read(t, "cloud-scheduler.json"))
	if err != nil {
		t.Fatal(err)
	}
	if uri := schedule.HttpTarget.Uri; !strings.HasSuffix(uri, "/jobs/"+job.Metadata.Name+":run") {
		t.Errorf("%s does not start %s", uri, job.Metadata.Name)
	}
}

func TestEveryPartOfBeamHasOneVersion(t *testing.T) {
	_, rest, _ := strings.Cut(read(t, "../../go.mod"), "github.com/apache/beam/sdks/v2 v")
	version := strings.Fields(rest)[0]
	for name, want := range map[string]string{"Dockerfile": "apache/beam_go_sdk:" + version + " ", "flink/pom.xml": "<version>" + version + "<"} {
		if !strings.Contains(read(t, name), want) {
			t.Errorf("%s is not at Beam %s", name, version)
		}
	}
}
