package runner

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/hooks"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"
)

// submitting is held for a job's length, since submission goes through Beam's global options.
var submitting sync.Mutex

// runOnPrism runs a job with this process as its worker. Beam's own route to prism would
// overwrite its global job options and leave a temporary file behind for every job.
func runOnPrism(ctx context.Context, p *beam.Pipeline) error {
	submitting.Lock()
	defer submitting.Unlock()
	endpoint, err := prismEndpoint()
	if err != nil {
		return fmt.Errorf("prism cannot start (the direct runner needs no network): %w", err)
	}
	workers, err := extworker.StartLoopback(ctx, 0)
	if err != nil {
		return err
	}
	defer func() { _ = workers.Stop(ctx) }()
	job, err := describe(ctx, p, graphx.URNEnvExternal, workers.EnvironmentConfig(ctx))
	if err != nil {
		return err
	}
	_, err = runnerlib.Execute(ctx, job, endpoint, &runnerlib.JobOptions{
		Name:        "kinema",
		Experiments: []string{"prism_disable_sdf_split"},
		Worker:      os.DevNull, // the worker is running already, so there is no binary to send
	}, false)
	return err
}

// prismEndpoint starts the process's one prism server.
var prismEndpoint = sync.OnceValues(func() (endpoint string, err error) {
	// A worker's log would otherwise go to prism, and to standard error once the job has ended.
	hooks.DisableHook(harness.DefaultRemoteLoggingHook)
	// Prism does not say which port it took, so it is given one that was free a moment ago.
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	if err := probe.Close(); err != nil {
		return "", err
	}
	logger := slog.Default()
	if !logger.Enabled(context.Background(), slog.LevelDebug) {
		logger = slog.New(slog.DiscardHandler)
	}
	withLogger(logger, func() {
		forThisMachineOnly(func() {
			_, err = prism.CreateJobServer(context.Background(), prism.Options{Port: probe.Addr().(*net.TCPAddr).Port})
		})
	})
	return probe.Addr().String(), err
})
