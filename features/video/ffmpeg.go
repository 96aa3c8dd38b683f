package video

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

const (
	// exitInterrupted is ffmpeg's exit status after it has caught a signal.
	exitInterrupted = 255
	// exitWindowsCtrlC is the status of a Windows process that did not catch Ctrl-C.
	exitWindowsCtrlC = 0xC000013A
	// interruptGrace is how long a Ctrl-C that stopped ffmpeg may take to cancel the context.
	interruptGrace = 500 * time.Millisecond
)

// ErrNoFFmpeg means that ffmpeg is not installed, or not on the PATH.
var ErrNoFFmpeg = errors.New("ffmpeg is not on the PATH; install it with " +
	`"sudo apt install ffmpeg", "brew install ffmpeg" or "winget install ffmpeg"`)

// toolError is a failure of ffmpeg itself, which says nothing about the clip.
type toolError struct{ cause string }

func (e *toolError) Error() string { return "ffmpeg " + e.cause }

// command prepares an ffmpeg that is killed when ctx ends. Clips are handled side
// by side, so threads inside ffmpeg would only add to the CPU time.
func command(ctx context.Context, args ...string) *exec.Cmd {
	common := []string{"-nostdin", "-hide_banner", "-nostats", "-filter_threads", "1"}
	cmd := exec.CommandContext(ctx, "ffmpeg", append(common, args...)...)
	cmd.Env = append(os.Environ(), "AV_LOG_FORCE_NOCOLOR=1")
	return cmd
}

func start(cmd *exec.Cmd) error {
	if cmd.Err != nil {
		return ErrNoFFmpeg
	}
	if err := cmd.Start(); err != nil {
		return cannotStart(err)
	}
	return nil
}

func cannotStart(err error) error { return &toolError{fmt.Sprintf("cannot start: %v", err)} }

// fileURL names a file so that ffmpeg takes it for neither an option nor a protocol.
func fileURL(path string) string { return "file:" + path }

// signalled reports whether ffmpeg ended because it was interrupted or killed.
func signalled(state *os.ProcessState) bool {
	status, _ := state.Sys().(syscall.WaitStatus)
	return slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL}, status.Signal()) ||
		slices.Contains([]uint32{exitInterrupted, exitWindowsCtrlC}, uint32(state.ExitCode()))
}

// interruption is the error for an ffmpeg that a signal stopped. A terminal sends
// Ctrl-C to both processes, and ffmpeg may act on it first.
func interruption(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(interruptGrace):
		return &toolError{"was stopped by a signal"}
	}
}
