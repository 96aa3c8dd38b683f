// Package runner runs Beam jobs, and keeps the runners' quirks from the rest of Kinema.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	beamlog "github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // deprecated, but the one runner that opens no port

	"example.com/kinema/transforms/stage"
)

// Name is a runner's name.
type Name string

// The runners.
const (
	// Prism is Beam's portable local runner, and the default.
	Prism Name = "prism"
	// Direct runs the graph as plain function calls.
	Direct Name = "direct"
	// Flink runs on an Apache Flink cluster, through Beam's job server.
	Flink Name = "flink"
	// Dataflow runs on Google Cloud Dataflow.
	Dataflow Name = "dataflow"
)

// Names lists the runners.
var Names = []Name{Prism, Direct, Flink, Dataflow}

// Remote reports whether the runner's workers are other processes, perhaps on other machines.
func (n Name) Remote() bool { return n == Flink || n == Dataflow }

// Options says where jobs run. The zero value means prism.
type Options struct {
	// Runner is empty for [Prism].
	Runner  Name
	Cluster Cluster
	// Cache is the location of the transforms' store. A remote runner needs it, to hear of progress and to stop workers.
	Cache string
	// Note hears where a job can be watched. Nil means silence.
	Note func(text string)
}

// Run runs a job to its end, and stops it if ctx ends first. A nil error does not prove that
// the job was complete: read its result with [stage.Collect]. A remote runner needs [Serve].
func (o Options) Run(ctx context.Context, p *beam.Pipeline) error {
	if err := cmp.Or(ctx.Err(), o.Check()); err != nil {
		return err
	}
	initialise()
	var err error
	switch o.Runner {
	case Flink, Dataflow:
		err = o.runRemotely(ctx, p)
	case Direct:
		_, err = direct.Execute(ctx, p)
		err = failed(err)
	default:
		err = failed(runOnPrism(stage.Shield(ctx), p))
	}
	return cmp.Or(ctx.Err(), err)
}

func (o Options) runRemotely(ctx context.Context, p *beam.Pipeline) error {
	switch {
	case !canServe.Load():
		return fmt.Errorf("a program that runs jobs on %s must call runner.Serve at the start of main", o.Runner)
	case o.Cache == "":
		return fmt.Errorf("the %s runner needs the cache's location", o.Runner)
	}
	if err := o.Reaches(o.Cache); err != nil {
		return err
	}
	t := newTicket(o.Cache)
	withdraw, err := t.issue(ctx)
	if err != nil {
		return err
	}
	defer withdraw()
	if o.Runner == Flink {
		return o.runOnFlink(ctx, p, t)
	}
	return o.runOnDataflow(ctx, p, t)
}

func (o Options) note(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// describe returns a job in the portable form, with workers of one kind.
func describe(ctx context.Context, p *beam.Pipeline, urn, config string) (*pipepb.Pipeline, error) {
	edges, _, err := p.Build()
	if err != nil {
		return nil, err
	}
	environment, err := graphx.CreateEnvironment(ctx, urn, func(context.Context) string { return config })
	if err != nil {
		return nil, err
	}
	return graphx.Marshal(edges, &graphx.Options{Environment: environment})
}

// failed cuts a runner's error down to its cause. It returns nil for nil.
func failed(err error) error {
	if err == nil {
		return nil
	}
	slog.Debug("job failed", "error", err)
	if cause, ok := stage.Cause(err); ok {
		return errors.New(cause)
	}
	summary, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), ":\n", ": "), "\n")
	return fmt.Errorf("the Beam job failed: %.300s", summary)
}

// initialise starts Beam without letting it take over the program's logger.
var initialise = sync.OnceFunc(func() {
	if !beam.Initialized() {
		withLogger(slog.Default(), beam.Init)
	}
	beamlog.SetLogger(debugLogger{})
})

// withLogger makes a logger the default while f runs, whatever f sets it to.
func withLogger(l *slog.Logger, f func()) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(l)
	f()
}

// debugLogger passes all that Beam says to log/slog at the debug level.
type debugLogger struct{}

func (debugLogger) Log(ctx context.Context, _ beamlog.Severity, _ int, message string) {
	slog.DebugContext(ctx, message)
}
