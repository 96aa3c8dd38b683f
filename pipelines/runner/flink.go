package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"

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
)

// Flink starts a failed job again this often, after this many milliseconds. Finished work is found in the cache.
const (
	flinkRetries    = 3
	flinkRetryDelay = 2000
)

// runOnFlink hands a job to Beam's job server. Beam's own route cannot set Flink's options.
func (c Cluster) runOnFlink(ctx context.Context, p *beam.Pipeline, t ticket) error {
	job, binary, err := c.flinkJob(ctx, p)
	if err != nil {
		return err
	}
	options, err := tools.OptionsToProto(map[string]any{
		"beam:option:go_options:v1":                  t.workerOptions(),
		"beam:option:job_name:v1":                    t.Job,
		"beam:option:experiments:v1":                 []string{"beam_fn_api"},
		"beam:option:parallelism:v1":                 c.workers(),
		"beam:option:number_of_execution_retries:v1": flinkRetries,
		"beam:option:execution_retry_delay:v1":       flinkRetryDelay,
		// A worker ends with its job. One that was kept would be handed to the retry even if it had died.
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
	return failed(runnerlib.WaitForCompletion(ctx, server, id))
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
