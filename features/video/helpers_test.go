package video

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// pattern is ffmpeg's input for two seconds of a moving test picture.
const pattern = "-f lavfi -i testsrc2=size=64x48:rate=25:duration=2 "

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// render runs ffmpeg in dir, with arguments that are separated by spaces or line ends.
func render(t testing.TB, dir, args string, extra ...string) {
	t.Helper()
	cmd := exec.Command("ffmpeg", append(strings.Fields("-nostdin -v error "+args), extra...)...)
	cmd.Dir = dir
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg: %v\n%s", err, log)
	}
}

func load(t testing.TB, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return data
}

func save(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, data, 0o666))
	return path
}

func collect(stream Stream) (frames []Frame, err error) {
	for frame, err := range stream {
		if err != nil {
			return frames, err
		}
		frames = append(frames, frame)
	}
	return frames, nil
}

// wantFrames reads a healthy clip that has n frames.
func wantFrames(t *testing.T, path string, o Options, n int) []Frame {
	t.Helper()
	frames, err := collect(Frames(t.Context(), path, o))
	if err != nil || len(frames) != n {
		t.Fatalf("%s: %d frames, want %d; error %v", filepath.Base(path), len(frames), n, err)
	}
	return frames
}

// wantRefusal checks that a clip ends with a one-line error that names it once and holds the cause.
func wantRefusal(t *testing.T, path, cause string) {
	t.Helper()
	_, err := collect(Frames(t.Context(), path, Options{}))
	var fault *Error
	if !errors.As(err, &fault) {
		t.Errorf("%s: got %v, want an *Error with %q", filepath.Base(path), err, cause)
		return
	}
	got := fault.Err.Error()
	if err.Error() != path+": "+got || !strings.Contains(got, cause) || containsAny(got, path, "\n") {
		t.Errorf("got %q, want the cause %q", err, cause)
	}
}
