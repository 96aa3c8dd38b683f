package video

import (
	"context"
	"fmt"
	"math"
)

// leastLead is the time, in seconds, from which sound before the first picture counts. Encoders
// put a few hundredths between the two by themselves, which players hide.
const leastLead = 0.1

// deinterlacer fills in each interlaced frame from its first field, and leaves the others alone.
const deinterlacer = "yadif=mode=send_frame:deint=interlaced,"

// Shape is the size of a video's upright picture as it is stored.
type Shape struct {
	W, H int
	// Aspect is a pixel's width over its height.
	Aspect float64
}

// fitter brings pictures of any shape to this one as a player's window does: undistorted, between black bars.
func (s Shape) fitter() string {
	return fmt.Sprintf("scale=w='clip(round(%[2]d*dar/%[3]f),1,%[1]d)':h='clip(round(%[1]d*%[3]f/dar),1,%[2]d)':flags=area,"+
		"format=yuv444p,pad=%[1]d:%[2]d:-1:-1,setsar=%[3]f:max=10000,", s.W, s.H, s.Aspect) // 4:4:4 allows odd sides
}

// run hands each frame to emit, until emit wants no more or fails.
//
// ffmpeg first reads the file as an ordinary one, which spares most files a probe and any filter that they do not
// need. If a frame shows that this file is not, ffmpeg starts again, and the frames that emit has had are passed over.
func (d decoding) run(ctx context.Context, in *input, emit func(Frame, stamp) (more bool, err error)) (err error) {
	if d.Index != nil {
		d.shape, d.lead = d.Index.Shape, d.Index.Times[0]
	}
	for emitted, again := 0, true; again && err == nil; {
		again = false
		err = d.runOnce(ctx, in, func(f Frame, s stamp) (more bool, err error) {
			if f.Index < emitted {
				return true, nil
			}
			if again, err = d.adapt(ctx, in, s); again || err != nil {
				return false, err
			}
			if f.crop, err = cropIn(d.Crop, s.W, s.H, s.Aspect); err != nil {
				return false, err
			}
			f.First, emitted = d.lead, emitted+1
			return emit(f, s)
		})
	}
	return err
}

// adapt changes the decoding to suit a frame, and reports whether it had to. Each change is made once.
func (d *decoding) adapt(ctx context.Context, in *input, s stamp) (changed bool, err error) {
	if d.shape == (Shape{}) {
		d.shape = s.Shape
		if d.Index == nil {
			d.lead, err = in.lead(ctx, s)
			changed = d.lead > 0
		}
	}
	if s.interlaced && !d.deinterlace {
		d.deinterlace, changed = true, true
	}
	if (s.W != d.shape.W || s.H != d.shape.H) && !d.fit {
		d.fit, changed = true, true
	}
	return changed, err
}

// lead returns the time at which a player shows a file's first frame, given that frame as ffmpeg times it by default.
func (in *input) lead(ctx context.Context, first stamp) (float64, error) {
	if !first.sound || !first.stream {
		return first.leadFrom(0), nil
	}
	// In a stream, ffmpeg's own clock starts with the picture if it is not asked for the sound.
	stamps, err := in.opening(ctx, 1)
	if err != nil {
		return 0, err
	}
	return stamps[0].leadFrom(stamps[0].start), nil
}

// leadFrom returns how long the sound has played at this frame, given the timestamp of the file's start.
func (s stamp) leadFrom(start float64) float64 {
	const perSecond = 1000 // ffmpeg rounds the start differently in its log and in its timestamps
	if lead := math.Round((s.own-start)*perSecond) / perSecond; s.sound && lead >= leastLead && lead < maxPause {
		return lead
	}
	return 0
}

// opening describes the file's first frames, up to n and at least one, with the file's own timestamps.
func (in *input) opening(ctx context.Context, n int) (stamps []stamp, err error) {
	err = decoding{Options: Options{MaxSide: 1}, reading: []string{"-copyts"}}.runOnce(ctx, in, func(_ Frame, s stamp) (bool, error) {
		stamps = append(stamps, s)
		return len(stamps) < n, nil
	})
	return stamps, err
}
