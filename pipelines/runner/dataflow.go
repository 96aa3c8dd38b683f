package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/protox"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/dataflow/dataflowlib"
	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"example.com/kinema/internal/files"
)

const (
	// A call that fails for a reason that may pass is made a few times before there is a job, and for some minutes once there is.
	submitTries, watchTries = 4, 100
	// callTime bounds one call.
	callTime = time.Minute
)

// armMachine matches the machine types that have Arm processors, such as t2a-standard-4.
var armMachine = regexp.MustCompile(`^[a-z]\d+a-`)

// runOnDataflow submits a job and waits for it. Beam's own route reads global flags, cannot be interrupted,
// gives up at the first failed poll, and does not say why a job failed.
func (o Options) runOnDataflow(ctx context.Context, p *beam.Pipeline, t ticket) error {
	c := o.Cluster
	job, err := c.stageForDataflow(ctx, p, t)
	if err != nil {
		return err
	}
	service, err := c.connect(ctx)
	if err != nil {
		return fmt.Errorf("cannot call Dataflow: %w", err)
	}
	r := &dataflowRun{Cluster: c, jobs: service.Projects.Locations.Jobs}
	if err := r.submit(ctx, job); err != nil {
		return fmt.Errorf("cannot submit the Dataflow job %s: %w", job.Name, err)
	}
	o.note("Dataflow job: %s", r.link())
	state, err := r.wait(ctx)
	switch {
	case err != nil:
		if err := r.cancel(ctx); err != nil {
			o.note("the job may still be running, so cancel it at %s (%v)", r.link(), err)
		}
		return fmt.Errorf("cannot read the state of the Dataflow job: %w", err)
	case state == "JOB_STATE_DONE":
		return nil
	case state == "JOB_STATE_FAILED":
		return failed(r.cause(ctx))
	}
	return fmt.Errorf("someone else stopped the Dataflow job %s", r.link())
}

func (c Cluster) connect(ctx context.Context) (*dataflow.Service, error) {
	var options []option.ClientOption
	if c.Endpoint != "" {
		options = append(options, option.WithEndpoint(c.Endpoint))
	}
	if strings.HasPrefix(c.Endpoint, "http://") {
		options = append(options, option.WithHTTPClient(http.DefaultClient))
	}
	// The credentials keep this context, and cancelling a job needs them after an interruption.
	return dataflow.NewService(context.WithoutCancel(ctx), options...)
}

// stageForDataflow uploads the worker and the graph, and returns the job that refers to them.
func (c Cluster) stageForDataflow(ctx context.Context, p *beam.Pipeline, t ticket) (*dataflow.Job, error) {
	machine, architecture := cmp.Or(c.MachineType, DefaultMachineType), "amd64"
	if armMachine.MatchString(machine) {
		architecture = "arm64"
	}
	path, err := c.linuxBinary(architecture)
	if err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	graph, err := describe(ctx, p, graphx.URNEnvDocker, c.Image)
	if err != nil {
		return nil, err
	}
	staging := cmp.Or(c.Staging, files.Join(t.Cache, "kinema-staging"))
	worker, workerHash, err := upload(ctx, staging, "worker", binary)
	if err != nil {
		return nil, err
	}
	artifact := protox.MustEncode(&pipepb.ArtifactUrlPayload{Url: worker, Sha256: workerHash})
	if err := graphx.UpdateDefaultEnvWorkerType(graphx.URNArtifactURLType, artifact, graph); err != nil {
		return nil, err
	}
	model, modelHash, err := upload(ctx, staging, "model", protox.MustEncode(graph))
	if err != nil {
		return nil, err
	}
	return dataflowlib.Translate(ctx, graph, &dataflowlib.JobOptions{
		Name: t.Job, Options: t.workerOptions(), Labels: map[string]string{"application": "kinema"},
		Experiments: []string{"beam_fn_api", "use_runner_v2", "use_unified_worker", "use_portable_job_submission"},
		Project:     c.Project, Region: c.Region, TempLocation: files.Join(staging, "tmp"),
		ContainerImage: c.Image, WorkerHash: workerHash, MachineType: machine,
		// Autoscaling goes by the bytes that pass through Beam, which say nothing of the work.
		NumWorkers: int64(c.workers()), Algorithm: "NONE",
		ServiceAccountEmail: c.ServiceAccount, Subnetwork: c.Subnetwork, NoUsePublicIPs: c.PrivateIPs,
	}, worker, model, modelHash)
}

// upload stores a file under its hash, so that a run's jobs share one copy of the worker.
func upload(ctx context.Context, staging, name string, data []byte) (location, hash string, err error) {
	hash = fmt.Sprintf("%x", sha256.Sum256(data))
	location = files.Join(staging, hash, name)
	if _, err = files.Stat(ctx, location); errors.Is(err, fs.ErrNotExist) {
		err = files.Create(ctx, location, data)
	}
	if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return location, hash, err
}

// A dataflowRun is one job.
type dataflowRun struct {
	Cluster
	jobs *dataflow.ProjectsLocationsJobsService
	id   string
}

func (r *dataflowRun) link() string {
	return fmt.Sprintf("https://console.cloud.google.com/dataflow/jobs/%s/%s?project=%s", r.Region, r.id, url.QueryEscape(r.Project))
}

func (r *dataflowRun) submit(ctx context.Context, job *dataflow.Job) error {
	job.ClientRequestId = job.Name // a repeated call cannot make a second job
	return persist(ctx, submitTries, func(ctx context.Context) error {
		// An interruption waits for the answer, since only the job's id can cancel it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTime)
		defer cancel()
		created, err := r.jobs.Create(r.Project, r.Region, job).Context(ctx).Do()
		if err == nil {
			r.id = created.Id
		}
		return err
	})
}

// wait returns the state in which the job ends.
func (r *dataflowRun) wait(ctx context.Context) (state string, err error) {
	for err == nil && pause(ctx) {
		err = persist(ctx, watchTries, func(ctx context.Context) error {
			job, err := r.jobs.Get(r.Project, r.Region, r.id).Context(ctx).Do()
			if err == nil {
				state = job.CurrentState
			}
			return err
		})
		switch state {
		case "JOB_STATE_DONE", "JOB_STATE_FAILED", "JOB_STATE_CANCELLED", "JOB_STATE_DRAINED", "JOB_STATE_UPDATED":
			return state, nil
		}
	}
	return "", cmp.Or(err, ctx.Err())
}

func (r *dataflowRun) cancel(ctx context.Context) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
	defer stop()
	return persist(ctx, watchTries, func(ctx context.Context) error {
		_, err := r.jobs.Update(r.Project, r.Region, r.id, &dataflow.Job{RequestedState: "JOB_STATE_CANCELLED"}).Context(ctx).Do()
		return err
	})
}

// cause returns a failed job's error messages.
func (r *dataflowRun) cause(ctx context.Context) error {
	var messages []error
	err := r.jobs.Messages.List(r.Project, r.Region, r.id).MinimumImportance("JOB_MESSAGE_ERROR").
		Pages(ctx, func(page *dataflow.ListJobMessagesResponse) error {
			for _, m := range page.JobMessages {
				messages = append(messages, errors.New(m.MessageText))
			}
			return nil
		})
	return cmp.Or(errors.Join(messages...), err, fmt.Errorf("see %s", r.link()))
}

// persist repeats a call while it fails for a reason that may pass.
func persist(ctx context.Context, most int, call func(context.Context) error) error {
	for tries := 1; ; tries++ {
		bounded, cancel := context.WithTimeout(ctx, callTime)
		err := call(bounded)
		cancel()
		refusal, answered := errors.AsType[*googleapi.Error](err)
		if answered && refusal.Code != http.StatusTooManyRequests && refusal.Code < http.StatusInternalServerError {
			return errors.New(cmp.Or(refusal.Message, http.StatusText(refusal.Code)))
		}
		if err == nil || tries == most || !pause(ctx) {
			return err
		}
	}
}
