package runner

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/apache/beam/sdks/v2/go/container/tools"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness/init" // makes beam.Init obey --worker
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/hooks"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"

	"example.com/kinema/transforms/stage"
)

// ticketHook is the name of what a worker runs before its first bundle. Its arguments are a [ticket]'s fields.
const ticketHook = "kinema"

func init() {
	hooks.RegisterHook(ticketHook, func(args []string) hooks.Hook {
		return hooks.Hook{Init: func(ctx context.Context) (context.Context, error) {
			return stage.Shield(ticket{args[0], args[1], args[2]}.follow(ctx)), nil
		}}
	})
}

// workerOptions returns all that workers are told. Beam itself would add every flag that the program was given.
func (t ticket) workerOptions() runtime.RawOptions {
	order, _ := json.Marshal([]string{harness.DefaultRemoteLoggingHook, ticketHook})
	args, _ := json.Marshal(map[string][]string{ticketHook: {t.Cache, t.Job, t.Build}})
	return runtime.RawOptions{Options: map[string]string{"hookOrder": string(order), "hooks": string(args)}}
}

// canServe is whether this program would act as a worker. If not, each worker would run its main function.
var canServe atomic.Bool

// Serve makes this process a worker, and never returns, if a cluster started it as one. Otherwise it does nothing.
// A program that uses [Flink] or [Dataflow] calls it in main, before it reads its arguments.
func Serve() {
	canServe.Store(true)
	args := os.Args[1:]
	if len(args) > 0 && args[0] == "--worker=true" { // by Beam's boot program, in a container
		flag.Parse()
		beam.Init()
	}
	if len(args) != 2 {
		return
	}
	id, hasID := strings.CutPrefix(args[0], "--id=")
	provisioner, hasProvisioner := strings.CutPrefix(args[1], "--provision_endpoint=")
	if hasID && hasProvisioner { // by a TaskManager
		if err := serveTaskManager(grpcx.WriteWorkerID(context.Background(), id), provisioner); err != nil {
			fmt.Fprintln(os.Stderr, "worker:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// serveTaskManager works until the TaskManager hangs up. It stands in for Beam's boot
// program, which would copy the binary for every job and never remove the copy.
func serveTaskManager(ctx context.Context, provisioner string) error {
	info, err := tools.ProvisionInfo(ctx, provisioner)
	if err != nil {
		return err
	}
	text, err := tools.ProtoToJSON(info.GetPipelineOptions())
	if err != nil {
		return err
	}
	var options runtime.RawOptionsWrapper
	if err := json.Unmarshal([]byte(text), &options); err != nil {
		return err
	}
	runtime.GlobalOptions.Import(options.Options)
	beam.Init()
	return harness.MainWithOptions(ctx, info.GetLoggingEndpoint().GetUrl(), info.GetControlEndpoint().GetUrl(),
		harness.Options{RunnerCapabilities: info.GetRunnerCapabilities()})
}
