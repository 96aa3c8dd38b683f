// Package video turns a video file or a folder of images into a stream of grey
// frames with their true times, and writes grey frames as a video file.
//
// Video files go through ffmpeg, which runs as one child process for each clip.
// Images are decoded in Go. Frames arrive as they are decoded, so memory does not
// grow with a clip's length, and an error can follow frames that were good.
package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math"
	"os"

	"example.com/kinema/internal/files"
)

const (
	// maxPixels bounds a frame. It is above 8K video and 108-megapixel photographs.
	maxPixels = 128_000_000
	// nominalFPS is the rate given to frames that carry no time.
	nominalFPS = 25
	// timeSlack, in seconds, keeps rounding from moving a frame across a time that it lies on.
	timeSlack = 1e-6
)

var (
	errEmpty    = errors.New("the file is empty")
	errTooLarge = fmt.Errorf("a frame has more than %d million pixels", maxPixels/1_000_000)
)

// Options reduces a clip as it is read. The zero value keeps it as it is.
type Options struct {
	// MaxSide shrinks frames until their shorter side is at most this many pixels.
	// It never enlarges them. 0 keeps the size.
	MaxSide int
	// Rate keeps only the frame nearest to each tick of a clock that ticks this
	// many times a second. No frame is repeated. 0 keeps every frame.
	Rate float64
	// Start leaves out the frames before this time, in seconds. The rest keep their Index and Time.
	Start float64
	// Crop keeps only this part of the picture, in pixels as a player displays them. It must
	// lie within the picture, and is applied before MaxSide. The zero rectangle keeps it all.
	Crop image.Rectangle
	// Colour sets each frame's Colour as well as its Image.
	Colour bool
}

func (o Options) check() error {
	if o.MaxSide < 0 || !(min(o.Rate, o.Start) >= 0) || math.IsInf(o.Rate+o.Start, 0) {
		return fmt.Errorf("video options must be finite and not negative: %+v", o)
	}
	if o.Crop.Empty() && o.Crop != (image.Rectangle{}) {
		return fmt.Errorf("the crop %v has no area", o.Crop)
	}
	return nil
}

// Error is the reason why one file or folder cannot be read or written.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return e.Path + ": " + e.Err.Error() }

// Unwrap returns the cause without the path.
func (e *Error) Unwrap() error { return e.Err }

// Frames reads a video file, a folder of frames, or an image as a clip of one frame.
// Each range over the stream decodes the clip anew.
//
// A fault of the clip ends the stream with an [*Error]. Nothing else does: a
// cancelled context gives its own error, and a missing ffmpeg gives [ErrNoFFmpeg].
func Frames(ctx context.Context, path string, o Options) Stream {
	return func(yield func(Frame, error) bool) {
		if err := o.check(); err != nil {
			yield(Frame{}, err)
			return
		}
		clock := thinner{rate: o.Rate, emit: func(f Frame) bool { return f.Time < o.Start-timeSlack || yield(f, nil) }}
		err := read(ctx, path, o, clock.add)
		if ctx.Err() == nil {
			clock.flush()
		} else {
			err = ctx.Err()
		}
		if err != nil && !clock.stopped {
			yield(Frame{}, blame(ctx, path, err))
		}
	}
}

// read hands every frame at path to emit, until emit returns false.
func read(ctx context.Context, path string, o Options, emit func(Frame) bool) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return readFolder(ctx, path, o, emit)
	case !info.Mode().IsRegular():
		return errors.New("not a regular file")
	case info.Size() == 0:
		return errEmpty
	case IsImage(path):
		return readImages(ctx, []string{path}, o, emit)
	}
	if err := checkWhole(path, info.Size()); err != nil {
		return err
	}
	return decode(ctx, path, o, emit)
}

// blame attaches the path to an error, unless the file is not at fault.
func blame(ctx context.Context, path string, err error) error {
	var notTheFile *toolError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrNoFFmpeg), errors.Is(err, files.ErrStorage), errors.As(err, &notTheFile):
		return err
	}
	return &Error{Path: path, Err: withoutPath(err)}
}

// withoutPath strips the operation and path that package os adds to a cause.
func withoutPath(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
