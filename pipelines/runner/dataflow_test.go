package runner

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
)

// fakeDataflow serves one job, in the types that are generated from the API's published definition.
type fakeDataflow struct {
	// states has the answers to polls, of which the last repeats. refusals has the statuses of the first calls, 0 for none.
	states   []string
	refusals []int
	// pages has the job's error messages, one to a page.
	pages []string
	// onCreate is called before a submission is answered.
	onCreate func()

	mu        sync.Mutex
	created   []dataflow.Job
	requested string
	notes     []string
}

// start returns options that lead to the fake, and to a fake bucket.
func (f *fakeDataflow) start(t *testing.T) Options {
	if runtime.GOOS != "linux" {
		t.Skip("the test's binary stands in for the worker, which must be for Linux")
	}
	Serve()
	const jobs = "/v1b3/projects/p/locations/r/jobs"
	decode := func(r *http.Request) (job dataflow.Job) {
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&job); err != nil {
			t.Error(err)
		}
		return job
	}
	mux := http.NewServeMux()
	for pattern, answer := range map[string]func(*http.Request) any{
		"POST " + jobs: func(r *http.Request) any {
			if f.created = append(f.created, decode(r)); f.onCreate != nil {
				f.onCreate()
			}
			return dataflow.Job{Id: "7"}
		},
		"GET " + jobs + "/7": func(*http.Request) any {
			job := dataflow.Job{Id: "7", CurrentState: "JOB_STATE_" + f.states[0]}
			f.states = f.states[min(1, len(f.states)-1):]
			return job
		},
		"PUT " + jobs + "/7": func(r *http.Request) any {
			f.requested = decode(r).RequestedState
			return dataflow.Job{Id: "7"}
		},
		"GET " + jobs + "/7/messages": func(r *http.Request) any {
			var page dataflow.ListJobMessagesResponse
			token := r.FormValue("pageToken")
			if len(token) < len(f.pages) {
				page.JobMessages, page.NextPageToken = []*dataflow.JobMessage{{MessageText: f.pages[len(token)]}}, token+"x"
			}
			return page
		},
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			defer f.mu.Unlock()
			if r.Header.Get("Authorization") != "" {
				t.Error("credentials were sent over plain HTTP")
			}
			var status int
			if len(f.refusals) > 0 {
				status, f.refusals = f.refusals[0], f.refusals[1:]
			}
			if status != 0 {
				http.Error(w, fmt.Sprintf(`{"error": {"code": %d, "message": "not today"}}`, status), status)
				return
			}
			_ = json.NewEncoder(w).Encode(answer(r))
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return Options{
		Runner: Dataflow, Cache: filestest.Bucket(t) + "/cache", Note: func(text string) { f.notes = append(f.notes, text) },
		Cluster: Cluster{
			Endpoint: server.URL, Project: "p", Region: "r", Image: "ours:1", Workers: 30,
			MachineType: map[string]string{"arm64": "t2a-standard-4"}[runtime.GOARCH],
		},
	}
}

func init() { pollEvery = time.Millisecond }

func TestDataflowSubmitsAndWaits(t *testing.T) {
	fake := &fakeDataflow{states: []string{"QUEUED", "PENDING", "RUNNING", "DONE"}, refusals: []int{503, 0, 429, 0, 500}}
	o := fake.start(t)
	o.Cluster.ServiceAccount, o.Cluster.PrivateIPs = "worker@p", true
	if err := o.Run(t.Context(), failing()); err != nil || len(fake.created) != 1 || len(fake.states) != 1 || fake.requested != "" {
		t.Fatalf("%v after %d submissions, with %v to come", err, len(fake.created), fake.states)
	}
	if want := "[Dataflow job: https://console.cloud.google.com/dataflow/jobs/r/7?project=p]"; fmt.Sprint(fake.notes) != want {
		t.Errorf("notes: %v", fake.notes)
	}
	job := fake.created[0]
	pool := job.Environment.WorkerPools[0]
	got := fmt.Sprintln(job.Type, pool.NumWorkers, pool.AutoscalingSettings.Algorithm, pool.SdkHarnessContainerImages[0].ContainerImage,
		pool.IpConfiguration, job.Environment.ServiceAccountEmail)
	if got != "JOB_TYPE_BATCH 30 AUTOSCALING_ALGORITHM_NONE ours:1 WORKER_IP_PRIVATE worker@p\n" {
		t.Errorf("job: %s", got)
	}

	var sent struct {
		Options struct{ PipelineURL, PipelineProtoHash string }
		Go      struct{ Options map[string]string } `json:"beam:option:go_options:v1"`
	}
	_ = json.Unmarshal(job.Environment.SdkPipelineOptions, &sent)
	if options := sent.Go.Options; len(options) != 3 || !strings.Contains(options["hooks"], job.Name) {
		t.Errorf("workers should be told of hooks, their order and experiments alone: %v", options)
	}
	self, _ := os.ReadFile(os.Args[0])
	for location, hash := range map[string]string{
		pool.Packages[0].Location: fmt.Sprintf("%x", sha256.Sum256(self)), sent.Options.PipelineURL: sent.Options.PipelineProtoHash,
	} {
		if staged, err := files.Read(t.Context(), location); err != nil || fmt.Sprintf("%x", sha256.Sum256(staged)) != hash {
			t.Errorf("%s is not what the job expects: %v", location, err)
		}
	}

	proxy := filestest.NewProxy(t)
	if err := o.Run(t.Context(), failing()); err != nil || proxy.Traffic().Uploaded > len(self)/10 {
		t.Errorf("a second job failed or sent the binary again: %v", err)
	}
}

func TestDataflowSaysWhatWentWrong(t *testing.T) {
	fake := new(fakeDataflow)
	o := fake.start(t)
	for _, c := range []struct {
		state, want, requested string
		refusals               []int
		pages                  []string
	}{
		{state: "FAILED", pages: []string{"Workflow failed", "plan 3:\n<kinema>the disk is full</kinema>\nParDo"}, want: "the disk is full"},
		{state: "FAILED", pages: []string{"Quota 'CPUS' exceeded"}, want: "the Beam job failed: Quota 'CPUS' exceeded"},
		{state: "FAILED", want: "/jobs/r/7?project=p"},
		{state: "CANCELLED", want: "someone else stopped"},
		{refusals: []int{403}, want: "cannot submit the Dataflow job"},
		{refusals: []int{503, 503, 503, 503}, want: "cannot submit the Dataflow job"},
		{refusals: []int{0, 403}, want: "cannot read the state of the Dataflow job: not today", requested: "JOB_STATE_CANCELLED"},
	} {
		fake.states, fake.refusals, fake.pages, fake.requested = []string{c.state}, c.refusals, c.pages, ""
		if err := o.Run(t.Context(), failing()); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "ParDo") || fake.requested != c.requested {
			t.Errorf("%+v: got %v, and %q was requested", c, err, fake.requested)
		}
	}
}

func TestDataflowCancelsAJobThatIsInterruptedAsItIsSubmitted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	fake := &fakeDataflow{states: []string{"RUNNING"}, refusals: []int{0, 503}, onCreate: interrupt}
	o := fake.start(t)
	if err := o.Run(ctx, failing()); !errors.Is(err, context.Canceled) || fake.requested != "JOB_STATE_CANCELLED" {
		t.Errorf("got %v, and %q was requested", err, fake.requested)
	}
	if left, _ := files.List(t.Context(), ticket{Cache: o.Cache}.folder()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDataflowRefusesBeforeItSubmits(t *testing.T) {
	fake := new(fakeDataflow)
	valid := fake.start(t)
	script := filestest.Plant(t, filepath.Join(t.TempDir(), "kinema"), "#!/bin/sh")
	other := map[string]string{"arm64": "n2-standard-4", "amd64": "c4a-standard-4"}[runtime.GOARCH]
	for want, spoil := range map[string]func(*Options){
		"a project and a region":  func(o *Options) { o.Cluster.Region = "" },
		"needs a worker image":    func(o *Options) { o.Cluster.Image = "" },
		"is not a URL":            func(o *Options) { o.Cluster.Endpoint = strings.TrimPrefix(o.Cluster.Endpoint, "http://") },
		"not a gs:// location":    func(o *Options) { o.Cluster.Staging = "staging" },
		"is a local path":         func(o *Options) { o.Cache, o.Cluster.SharedDisk = t.TempDir(), true },
		"the worker binary":       func(o *Options) { o.Cluster.WorkerBinary = script },
		"GOOS=linux GOARCH=":      func(o *Options) { o.Cluster.MachineType = other },
		"must call runner.Serve":  func(*Options) { canServe.Store(false) },
		"workers must be from 1 ": func(o *Options) { o.Cluster.Workers = -1 },
	} {
		o := valid
		Serve()
		spoil(&o)
		if err := o.Run(t.Context(), failing()); err == nil || !strings.Contains(err.Error(), want) || len(fake.created) > 0 {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
