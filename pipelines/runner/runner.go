// Package runner runs Beam jobs, and keeps the runners' quirks from the rest of Kinema.
package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	beamlog "github.com/apache/beam/sdks/v2/go/pkg/beam/log"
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
)

// Names lists the runners.
var Names = []Name{Prism, Direct}

// Run runs a job to its end. An empty name means [Prism]. A nil error does
// not prove that the job was complete: read its result with [stage.Collect].
func (n Name) Run(ctx context.Context, p *beam.Pipeline) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	initialise()
	var err error
	switch n {
	case Prism, "":
		err = runOnPrism(stage.Shield(ctx), p)
	case Direct:
		_, err = direct.Execute(ctx, p)
	default:
		return fmt.Errorf("runner %q is not one of %v", n, Names)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil {
		return nil
	}
	slog.DebugContext(ctx, "job failed", "error", err)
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
