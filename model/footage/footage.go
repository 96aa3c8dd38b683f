// Package footage shows what a model found in a recording as video: the whole of it
// with its labels drawn in, or one segment cut out. Neither has sound.
package footage

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
)

const (
	// rateFrames is how many of a recording's first frames its rate is measured on.
	rateFrames = 30
	// Output has from slowest to fastest frames a second.
	slowest, fastest = 20, 60
	// timeSlack, in seconds, keeps rounding from moving a frame across a time that it lies on.
	timeSlack = 1e-6
)

// Cut writes the part of a recording between two times, in seconds, at its own size but for the file's crop.
// Containers and errors are as for [video.WriteImages].
func Cut(ctx context.Context, location string, f recording.File, start, end float64) error {
	return write(ctx, location, f.Path, video.Options{Start: start, Crop: f.Crop}, end,
		func(frame video.Frame) image.Image { return frame.Colour })
}

// write encodes a picture of each frame before a time. It repeats or leaves out pictures so that each is shown
// when its frame was, counting from o.Start. If the recording stops decoding, what came before is kept.
func write(ctx context.Context, location, source string, o video.Options, end float64, picture func(video.Frame) image.Image) error {
	times, err := firstTimes(video.Frames(ctx, source, video.Options{Start: o.Start, MaxSide: 1, Salvage: true}))
	if len(times) == 0 {
		return err
	}
	rate, interval := rateOf(times)
	o.Colour, o.Salvage = true, true
	return video.WriteImages(ctx, location, rate, func(yield func(image.Image, error) bool) {
		var held video.Frame
		shown := 0
		// show fills the time up to the given one with the held frame.
		show := func(until float64) bool {
			due := max(int(math.Round((until-o.Start)*rate)), 1)
			if held.Colour == nil || due <= shown {
				return true
			}
			p := picture(held)
			for ; shown < due; shown++ {
				if !yield(p, nil) {
					return false
				}
			}
			return true
		}
		for frame, err := range video.Frames(ctx, source, o) {
			if held.Colour != nil && errors.As(err, new(*video.Error)) {
				break
			} else if err != nil {
				yield(nil, err)
				return
			}
			if !show(min(frame.Time, end)) || frame.Time >= end-timeSlack {
				return
			}
			held = frame
		}
		show(min(held.Time+interval, end))
	})
}

func firstTimes(frames video.Stream) (times []float64, _ error) {
	for frame, err := range frames {
		if err != nil || len(times) == rateFrames {
			return times, err
		}
		times = append(times, frame.Time)
	}
	return times, nil
}

// rateOf returns a whole number of frames a second that suits frames at these times, and the usual time between them.
func rateOf(times []float64) (rate, interval float64) {
	if len(times) < 2 {
		return slowest, 1.0 / slowest
	}
	intervals := make([]float64, len(times)-1)
	floats.SubTo(intervals, times[1:], times[:len(intervals)])
	slices.Sort(intervals)
	// A mean evens out rounded times. It leaves out intervals in which a frame is missing.
	pause := 1.5 * intervals[len(intervals)/2]
	usual := slices.DeleteFunc(intervals, func(seconds float64) bool { return seconds > pause })
	interval = floats.Sum(usual) / float64(len(usual))
	rate = max(math.Round(1/interval), 1)
	return min(rate*math.Ceil(slowest/rate), fastest), interval
}
