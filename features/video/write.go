package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/kinema/features/plane"
	"example.com/kinema/internal/files"
)

// maxWriteFPS is the most that every container below can time: Matroska counts milliseconds.
const maxWriteFPS = 1000

const (
	toYUV = "-vf scale=in_range=full:out_range=limited:out_color_matrix=bt601"
	// h264 is what browsers and phones play. Its sides must be even, and its index comes first.
	h264 = toYUV + ",pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p -c:v libx264 -preset veryfast -crf 16" +
		" -colorspace smpte170m -color_range tv -movflags +faststart"
	// mpeg4 is in every build of ffmpeg, and keeps odd sizes.
	mpeg4 = toYUV + ",format=yuv420p -c:v mpeg4 -q:v 2"
)

// formats maps an extension to ffmpeg's arguments for it.
var formats = map[string]string{
	".mp4": h264 + " -f mp4", ".mov": h264 + " -f mov", ".mkv": mpeg4 + " -f matroska", ".avi": mpeg4 + " -f avi",
}

// logPrefix matches the names and addresses that ffmpeg puts before a message.
var logPrefix = regexp.MustCompile(`^(\[[^\]]*\] )+`)

// Write is [WriteImages] for grey frames.
func Write(ctx context.Context, location string, fps float64, frames iter.Seq[plane.Bytes]) error {
	return WriteImages(ctx, location, fps, func(yield func(image.Image, error) bool) {
		for p := range frames {
			if !yield(&image.Gray{Pix: p.Pix, Stride: p.W, Rect: image.Rect(0, 0, p.W, p.H)}, nil) {
				return
			}
		}
	})
}

// WriteImages encodes pictures of one size in the container that the location names. An .mp4 or .mov file
// holds H.264 that browsers and phones play, with a black line added to an odd side. An .mkv or .avi file
// holds MPEG-4 part 2. The video is grey if the first picture is an [*image.Gray]. No picture is kept.
//
// A file at the location is replaced only when the new one is complete. An error
// among the pictures is returned as it is. Other errors are as for [Frames].
func WriteImages(ctx context.Context, location string, fps float64, pictures iter.Seq2[image.Image, error]) error {
	var callers error
	err := write(ctx, location, fps, func(yield func(image.Image, error) bool) {
		for picture, err := range pictures {
			if callers = err; !yield(picture, err) {
				return
			}
		}
	})
	if err == nil || callers != nil {
		return callers
	}
	return blame(ctx, location, err)
}

func write(ctx context.Context, location string, fps float64, pictures iter.Seq2[image.Image, error]) error {
	format, ok := formats[extension(location)]
	if !ok {
		return errors.New("the name must end in .mp4, .mov, .mkv or .avi")
	}
	if !(fps > 0 && fps <= maxWriteFPS) {
		return fmt.Errorf("the frame rate must be above 0 and at most %d, not %v", maxWriteFPS, fps)
	}
	err := files.Write(ctx, location, func(w io.Writer) error {
		// ffmpeg goes back to complete a file's header, so it needs a local one.
		draft, err := os.CreateTemp("", "kinema-video-")
		if err != nil {
			return &toolError{fmt.Sprintf("has nowhere to write: %v", err)}
		}
		defer os.Remove(draft.Name()) //nolint:errcheck // nothing more can be done
		defer draft.Close()           //nolint:errcheck // only read
		// With bitexact the same frames give the same file.
		output := append(strings.Fields(format), "-threads", "1", "-fflags", "+bitexact", "-y", fileURL(draft.Name()))
		if err := encode(ctx, output, fps, pictures); err != nil {
			return err
		}
		_, err = io.Copy(w, draft)
		return err
	})
	return errors.Unwrap(err) // an [Error] names the location
}

func encode(ctx context.Context, output []string, fps float64, pictures iter.Seq2[image.Image, error]) error {
	next, stop := iter.Pull2(pictures)
	defer stop()
	picture, err, ok := next()
	if err != nil {
		return err
	}
	if !ok || picture.Bounds().Empty() {
		return errors.New("there is no frame to write")
	}
	size := picture.Bounds().Size()
	canvas, pixels, pixelFormat := canvasFor(picture)
	cmd := command(ctx, slices.Concat([]string{
		"-loglevel", "error", "-f", "rawvideo", "-pixel_format", pixelFormat,
		"-video_size", fmt.Sprintf("%dx%d", size.X, size.Y), "-framerate", strconv.FormatFloat(fps, 'f', -1, 64), "-i", "pipe:0",
	}, output)...)
	var log strings.Builder
	cmd.Stderr = &log
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := start(cmd); err != nil {
		return err
	}
	var pipeErr error
	for ; ok && err == nil && pipeErr == nil; picture, err, ok = next() {
		if got := picture.Bounds().Size(); got != size {
			err = fmt.Errorf("a frame is %d×%d, but the first is %d×%d", got.X, got.Y, size.X, size.Y)
			break
		}
		paint(canvas, picture)
		_, pipeErr = stdin.Write(pixels)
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
	return err
}

// canvasFor returns an image of a picture's size whose pixels ffmpeg can take, and its name for their format.
func canvasFor(picture image.Image) (canvas draw.Image, pixels []byte, format string) {
	bounds := image.Rectangle{Max: picture.Bounds().Size()}
	if _, isGrey := picture.(*image.Gray); isGrey {
		grey := image.NewGray(bounds)
		return grey, grey.Pix, "gray"
	}
	colour := image.NewRGBA(bounds)
	return colour, colour.Pix, "rgb0"
}
