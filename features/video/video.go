// Package video turns a video file or a folder of images into a stream of frames with
// their true times, and writes frames as a video file. A path may be a gs:// location.
//
// Video files go through ffmpeg, which runs as one child process for an ordinary clip or a [Batch] of them.
// Images are decoded in Go. Frames arrive as they are decoded, so memory does not
// grow with a clip's length, and an error can follow frames that were good.
package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"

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

// ErrLong is the answer to [Options.Longest]. It is no fault of the clip.
var ErrLong = errors.New("the clip is too long to be read in one piece")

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
	// Start leaves out the frames before this time, in seconds, by seeking.
	// The rest keep their Index and Time.
	Start float64
	// Crop keeps only this part of the picture, in pixels as a player displays them. It must
	// lie within the picture, and is applied before MaxSide. The zero rectangle keeps it all.
	Crop image.Rectangle
	// Colour sets each frame's Colour as well as its Image.
	Colour bool
	// Index, from [Scan], is what a video file is sought by. With none, a late Start makes one.
	Index *Index
	// Longest refuses a clip with [ErrLong], before its first frame, if it says that
	// it lasts more seconds than this. That costs a short clip nothing. 0 takes any length.
	Longest float64
	// Salvage reads a file that is shorter than its header says as far as it goes, from
	// its start and whatever Longest is. Otherwise the error comes before any frame.
	Salvage bool
	// Batch, from [Batches], lets a small file share an ffmpeg with others.
	Batch *Batch
}

func (o Options) check() error {
	if o.MaxSide < 0 || !(min(o.Rate, o.Start, o.Longest) >= 0) || math.IsInf(o.Rate+o.Start, 0) {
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
// cancelled context gives its own error, as does a failure of Cloud Storage, and a missing ffmpeg gives [ErrNoFFmpeg].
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

// read hands the frames at a location to emit, until emit returns false. It may begin before o.Start.
func read(ctx context.Context, location string, o Options, emit func(Frame) bool) error {
	info, images, err := inspect(ctx, location)
	if err != nil {
		return err
	}
	if images != nil {
		return reelOf(ctx, images, info.Folder).read(ctx, o, emit)
	}
	if isSeq(location) {
		return withSeq(ctx, location, func(r reel) error { return r.read(ctx, o, emit) })
	}
	if o.Index == nil && o.Longest == 0 && o.Start >= worthSeeking {
		if o.Index, err = scan(ctx, location); err != nil && (!o.Salvage || !isFault(ctx, err)) {
			return err
		}
	}
	return withInput(ctx, location, func(in *input) error {
		if o.Index != nil && len(o.Index.Times) > 0 {
			return seek(ctx, in, o, emit)
		}
		flaw := in.checkWhole()
		if flaw != nil && !o.Salvage {
			return flaw
		}
		o.Index = nil
		err := decoding{Options: o}.run(ctx, in, func(f Frame, s stamp) (bool, error) {
			if flaw == nil && o.Longest > 0 && s.duration > o.Longest {
				return false, ErrLong
			}
			return emit(f), nil
		})
		if flaw != nil && isFault(ctx, err) {
			return flaw
		}
		return err
	})
}

// isFault reports whether an error is the file's.
func isFault(ctx context.Context, err error) bool {
	return ctx.Err() == nil && !errors.Is(err, ErrNoFFmpeg) && !errors.Is(err, ErrLong) &&
		!errors.Is(err, files.ErrStorage) && !errors.As(err, new(*toolError))
}

// blame attaches the path to an error, unless the file is not at fault.
func blame(ctx context.Context, path string, err error) error {
	if isFault(ctx, err) {
		return &Error{Path: path, Err: files.Cause(err)}
	}
	return cmp.Or(ctx.Err(), err)
}
