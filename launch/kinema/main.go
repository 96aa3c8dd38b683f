// Command kinema learns to recognise actions from labelled video. docs/commands.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/simd"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

// The exit codes.
const (
	exitDone         = 0
	exitFailed       = 1
	exitWrongCall    = 2
	exitInterrupted  = 130
	exitClosedOutput = 141 // as a shell reports SIGPIPE
)

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector(firstSpare)
	}
	runner.Serve()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	// A write to a closed pipe, as after "| head", now fails instead of killing us, so unfinished files are removed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	files.Background = ctx
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// app is what every command shares.
type app struct {
	out, log  io.Writer
	monitor   *monitor
	execution pipelines.Execution
	seed      uint64
	// working is set once the call has been accepted. An error before that is the caller's.
	working bool
	// exit is the exit code of a call that ends with no error.
	exit int
}

// commands has what each command's file registers.
var commands []func(*app) *cobra.Command

func register(command func(*app) *cobra.Command) { commands = append(commands, command) }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "kinema",
		Short:         "Learn to recognise actions from labelled video",
		Example:       "  kinema demo\n  kinema check clips/\n  kinema train clips/ --out run\n  kinema predict run recording.mp4 --segments",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	a.commonFlags(root)
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	return root
}

// run carries out one call and returns its exit code.
func run(ctx context.Context, args []string, out, log io.Writer) int {
	a := &app{exit: exitDone, out: out, log: log, monitor: &monitor{out: log}}
	a.execution.Monitor = a.monitor
	root := a.root()
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(log)

	command, err := root.ExecuteContextC(ctx)
	a.monitor.abandon()
	switch {
	case err == nil:
		return a.exit
	case ctx.Err() != nil:
		fmt.Fprintln(log, "kinema: interrupted")
		return exitInterrupted
	case isClosedOutput(err):
		return exitClosedOutput
	case !a.working:
		fmt.Fprintf(log, "kinema: %s\nSee '%s --help'.\n", printable(err.Error()), command.CommandPath())
		return exitWrongCall
	case errors.Is(err, pipelines.ErrOccupied):
		err = fmt.Errorf("%w; choose another --out, or add --force to replace it", err)
	}
	fmt.Fprintln(log, "kinema:", printable(err.Error()))
	return exitFailed
}

// isClosedOutput reports whether an error says that nobody reads standard output any more.
func isClosedOutput(err error) bool {
	failed, ok := errors.AsType[*os.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(failed, syscall.EPIPE)
}

// version is what Go noted of the commit that it built, with the platform and the instruction set of the hot loops.
func version() string {
	built, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("%s %s/%s %s", built.Main.Version, runtime.GOOS, runtime.GOARCH, simd.Name())
}

// work wraps the part of a command that runs once its call is known to be right.
func (a *app) work(f func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a.working = true
		return f(command.Context(), args)
	}
}

// takes accepts exactly the named arguments.
func takes(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing", names[len(args)])
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}
