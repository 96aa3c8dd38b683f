package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/apache/beam/sdks/v2/go/container/tools"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"example.com/kinema/transforms/stage"
)

// flinkTries is how often a job is sent. Beam does not pass its own setting for retries on to Flink's batch jobs.
const flinkTries = 4

// A lostJobError is a failure that no transform reported, such as the death of a worker or TaskManager.
type lostJobError struct{ error }

// javaNoise matches the job's name and the exceptions' classes in a message from the job server.
var javaNoise = regexp.MustCompile(`job \S+ failed:\s|(\w+\.)+\w+(Exception|Error): `)

// runOnFlink sends a job until it is not lost. What an earlier try finished is found in the cache.
func (o Options) runOnFlink(ctx context.Context, p *beam.Pipeline, t ticket) error {
	for tries := 1; ; tries++ {
		err := o.Cluster.sendToFlink(ctx, p, t)
		if !errors.As(err, &lostJobError{}) || tries == flinkTries || !pause(ctx) {
			return err
		}
		o.note("%v; sending it again", err)
	}
}

// sendToFlink hands a job to Beam's job server and waits for it. Beam's own route cannot set Flink's options.
func (c Cluster) sendToFlink(ctx context.Context, p *beam.Pipeline, t ticket) error {
	job, binary, err := c.flinkJob(ctx, p)
	if err != nil {
		return err
	}
	options, err := tools.OptionsToProto(map[string]any{
		"beam:option:go_options:v1":  t.workerOptions(),
		"beam:option:job_name:v1":    t.Job,
		"beam:option:experiments:v1": []string{"beam_fn_api"},
		"beam:option:parallelism:v1": c.workers(),
		// A worker ends with its job, so none can grow from job to job.
		"beam:option:environment_cache_millis:v1": 0,
	})
	if err != nil {
		return err
	}
	endpoint := cmp.Or(c.Endpoint, DefaultJobServer)
	connection, err := grpc.NewClient("passthrough:///"+endpoint, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	server := jobpb.NewJobServiceClient(connection)

	prepared, err := server.Prepare(ctx, &jobpb.PrepareJobRequest{Pipeline: job, PipelineOptions: options, JobName: t.Job})
	if status.Code(err) == codes.Unavailable {
		return fmt.Errorf("no Beam job server answers at %s; 'make flink' starts one, and --endpoint names another", endpoint)
	} else if err != nil {
		return failed(err)
	}
	token, err := runnerlib.Stage(ctx, prepared.GetPreparationId(), prepared.GetArtifactStagingEndpoint().GetUrl(), binary, prepared.GetStagingSessionToken())
	if err != nil {
		return failed(err)
	}
	id, err := runnerlib.Submit(ctx, server, prepared.GetPreparationId(), token)
	if err != nil {
		return failed(err)
	}
	// The job server's Cancel call only stops it from waiting for Flink. Withdrawing the ticket ends the job.
	if err = runnerlib.WaitForCompletion(ctx, server, id); err == nil {
		return nil
	} else if _, reported := stage.Cause(err); reported {
		return failed(err)
	}
	return lostJobError{failed(errors.New(javaNoise.ReplaceAllString(err.Error(), "")))}
}

// flinkJob returns a job's description, and the file to send with it.
func (c Cluster) flinkJob(ctx context.Context, p *beam.Pipeline) (job *pipepb.Pipeline, binary string, err error) {
	urn, config := graphx.URNEnvDocker, c.Image
	switch c.Environment {
	case External:
		urn, config = graphx.URNEnvExternal, cmp.Or(c.WorkerPool, DefaultWorkerPool)
		fallthrough
	case Docker:
		binary, err = c.linuxBinary("")
	default:
		var command string
		command, err = c.binary()
		payload, _ := json.Marshal(map[string]string{"command": command})
		urn, config, binary = graphx.URNEnvProcess, string(payload), os.DevNull
	}
	if err == nil {
		job, err = describe(ctx, p, urn, config)
	}
	if err == nil {
		err = runnerlib.UpdateGoEnvironmentWorker(binary, job)
	}
	return job, binary, err
}
