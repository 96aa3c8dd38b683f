package video

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"example.com/kinema/features/plane"
)

// maxWriteFPS is the most that every container below can time: Matroska counts milliseconds.
const maxWriteFPS = 1000

// muxers maps an extension to ffmpeg's name for its container.
var muxers = map[string]string{".avi": "avi", ".mkv": "matroska", ".mov": "mov", ".mp4": "mp4"}

// logPrefix matches the names and addresses that ffmpeg puts before a message.
var logPrefix = regexp.MustCompile(`^(\[[^\]]*\] )+`)

// Write encodes frames of one size as MPEG-4 part 2, which every build of ffmpeg
// has, in the container that the path names: .mp4, .mov, .mkv or .avi. A file at
// the path is replaced only when the new one is complete. Errors are as for [Frames].
func Write(ctx context.Context, path string, fps float64, frames iter.Seq[plane.Bytes]) error {
	if err := write(ctx, path, fps, frames); err != nil {
		return blame(ctx, path, err)
	}
	return nil
}

func write(ctx context.Context, path string, fps float64, frames iter.Seq[plane.Bytes]) error {
	muxer, ok := muxers[extension(path)]
	if !ok {
		return errors.New("the name must end in .mp4, .mov, .mkv or .avi")
	}
	if !(fps > 0 && fps <= maxWriteFPS) {
		return fmt.Errorf("the frame rate must be above 0 and at most %d, not %v", maxWriteFPS, fps)
	}
	// Creating the draft here gives the system's own reason if the folder is unusable.
	draft := filepath.Join(filepath.Dir(path), ".kinema-"+rand.Text())
	if err := os.WriteFile(draft, nil, 0o666); err != nil {
		return err
	}
	defer os.Remove(draft) //nolint:errcheck // gone already after success
	if err := encode(ctx, draft, muxer, fps, frames); err != nil {
		return err
	}
	return errors.Unwrap(os.Rename(draft, path))
}

func encode(ctx context.Context, path, muxer string, fps float64, frames iter.Seq[plane.Bytes]) error {
	next, stop := iter.Pull(frames)
	defer stop()
	first, ok := next()
	if !ok || first.W < 1 || first.H < 1 {
		return errors.New("there is no frame to write")
	}
	cmd := encodeCommand(ctx, path, muxer, fps, first)
	var log strings.Builder
	cmd.Stderr = &log
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := start(cmd); err != nil {
		return err
	}
	var sizeErr, pipeErr error
	for frame := first; ok && pipeErr == nil; frame, ok = next() {
		if frame.W != first.W || frame.H != first.H {
			sizeErr = fmt.Errorf("a frame is %d×%d, but the first is %d×%d", frame.W, frame.H, first.W, first.H)
			break
		}
		_, pipeErr = stdin.Write(frame.Pix)
	}
	failure := errors.Join(pipeErr, stdin.Close(), cmd.Wait())
	if signalled(cmd.ProcessState) {
		return interruption(ctx)
	}
	// Some versions exit with 0 when the disk fills up, but they do complain.
	if failure != nil || log.Len() > 0 {
		complaint, _, _ := strings.Cut(log.String(), "\n")
		return fmt.Errorf("ffmpeg cannot write it: %s", logPrefix.ReplaceAllString(strings.TrimSpace(complaint), ""))
	}
	return sizeErr
}

func encodeCommand(ctx context.Context, path, muxer string, fps float64, first plane.Bytes) *exec.Cmd {
	return command(ctx, "-loglevel", "error",
		"-f", "rawvideo", "-pixel_format", "gray",
		"-video_size", fmt.Sprintf("%dx%d", first.W, first.H),
		"-framerate", strconv.FormatFloat(fps, 'f', -1, 64),
		"-i", "pipe:0",
		"-vf", "scale=in_range=full:out_range=limited,format=yuv420p",
		"-c:v", "mpeg4", "-q:v", "2", "-threads", "1",
		"-fflags", "+bitexact", // the same frames give the same file
		"-f", muxer, "-y", fileURL(path))
}
