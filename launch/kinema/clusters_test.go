package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/pipelines/runner"
)

func TestClustersRefuseLocalPathsBeforeAnyJob(t *testing.T) {
	t.Chdir(t.TempDir())
	runner.Serve()
	bucket := filestest.Bucket(t)
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a job was submitted") }))
	defer service.Close()
	for _, name := range []string{"a/1.mp4", "b/2.mp4"} {
		filestest.Plant(t, filepath.Join("clips", name), name)
		filestest.Plant(t, bucket+"/"+name, name)
	}
	write(t, "mixed.csv", "path,label,split\n"+bucket+"/a/1.mp4,a,train\n"+bucket+"/b/2.mp4,b,train\nclips/b/2.mp4,b,test\n")

	for _, cluster := range []string{
		" --runner flink --endpoint " + service.Listener.Addr().String(),
		" --runner dataflow --project p --region r --worker-image i --endpoint " + service.URL,
	} {
		kinema(t, "train "+bucket+" --out run"+cluster, exitFailed, "the cache ", "is a local path")
		cluster += " --cache " + bucket + "/.cache"
		kinema(t, "train clips --out run"+cluster, exitFailed, "1.mp4 is a local path")
		kinema(t, "train mixed.csv --out run"+cluster, exitFailed, "2.mp4 is a local path")
		kinema(t, "retrain clips --settle 0 --registry models"+cluster, exitFailed, "is a local path")
	}
}

func TestClusterFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	kinema(t, "train clips --out run --runner dataflow", exitWrongCall, "a project and a region")
	kinema(t, "train clips --out run --runner flink --environment docker", exitWrongCall, "needs a worker image")
	kinema(t, "train clips --out run --runner flink --endpoint http://flink:8099", exitWrongCall, "not a host and port")
	write(t, "cluster.yaml", "runner: flink\nenvironment: moon\n")
	kinema(t, "train clips --out run --config cluster.yaml", exitWrongCall, `environment "moon"`)
	if !strings.Contains(kinema(t, "help clusters", exitDone), "--shared-disk") || strings.Contains(kinema(t, "train --help", exitDone), "--shared-disk") {
		t.Error("the clusters' flags belong on their own page")
	}
}
