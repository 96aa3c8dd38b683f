//go:build unix

package video

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// fakeFFmpeg makes a shell script the only ffmpeg on the PATH.
func fakeFFmpeg(t *testing.T, script string) {
	dir := t.TempDir()
	must(t, os.Chmod(save(t, dir, "ffmpeg", []byte("#!/bin/sh\n"+script+"\n")), 0o755))
	t.Setenv("PATH", dir)
}

func TestStopping(t *testing.T) {
	dir := t.TempDir()
	// The frames are far more than a pipe holds, so ffmpeg is still running at the first.
	render(t, dir, "-f lavfi -i color=size=320x240:duration=4 -c:v mpeg4 a.avi")
	program, err := exec.LookPath("ffmpeg")
	must(t, err)
	t.Setenv("REAL", program)
	t.Setenv("PIDS", filepath.Join(dir, "pids"))
	fakeFFmpeg(t, `echo $$ >>"$PIDS"; exec "$REAL" "$@"`)

	for _, how := range []string{"break", "cancel", "Ctrl-C"} {
		save(t, dir, "pids", nil)
		ctx, cancel := context.WithCancel(t.Context())
		var pid int
		var last error
		for frame, err := range Frames(ctx, filepath.Join(dir, "a.avi"), Options{}) {
			if last = err; err != nil || frame.Index > 0 {
				continue
			}
			pid, err = strconv.Atoi(strings.TrimSpace(string(load(t, dir, "pids"))))
			must(t, err) // also fails if ffmpeg was started twice
			if how == "break" {
				break
			}
			if how == "cancel" {
				cancel()
				continue
			}
			must(t, syscall.Kill(pid, syscall.SIGINT))
			time.AfterFunc(interruptGrace/5, cancel)
		}
		if !errors.Is(last, ctx.Err()) || (last == nil) != (how == "break") || errors.As(last, new(*Error)) {
			t.Errorf("%s: got %v, want %v", how, last, ctx.Err())
		}
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("%s: ffmpeg was not reaped", how)
		}
		cancel()
	}
}

func TestFaultsOfFFmpegAreNotBlamedOnTheClip(t *testing.T) {
	path := save(t, t.TempDir(), "a.mp4", []byte("anything"))
	check := func(want string) {
		t.Helper()
		_, err := collect(Frames(t.Context(), path, Options{}))
		if err == nil || !strings.Contains(err.Error(), want) || errors.As(err, new(*Error)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for script, want := range map[string]string{
		`echo "[error] Unrecognized option 'fps_mode'." >&2; exit 1`: "5.1 or later",
		`echo "error while loading shared libraries" >&2; exit 127`:  "does not run",
		`echo hello`:                         "does not understand",
		`printf 'YUV4MPEG2 W1 H1\nFRAME\nx'`: "does not understand",
	} {
		fakeFFmpeg(t, script)
		check(want)
	}
	t.Setenv("PATH", t.TempDir())
	check("apt install ffmpeg")
}
