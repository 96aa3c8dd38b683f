package dataset

import (
	"strconv"
)

// timeSlack keeps rounding from moving a frame across a bound that it lies on.
// It is in seconds, and far below any frame's length.
const timeSlack = 1e-6

// Range is a stretch of a clip. It includes its start and excludes its end. The
// zero value is the whole clip.
type Range struct {
	Start float64 `arg:"seconds" help:"seconds into the clip at which to start"`
	End   float64 `arg:"seconds" help:"seconds into the clip at which to end (default: its end)"`
	// The frames count from 0, and an EndFrame of 0 means to the end.
	StartFrame, EndFrame int
}

// Contains reports whether the frame with this index and time, in seconds, lies in the range.
func (r Range) Contains(index int, time float64) bool {
	started := index >= r.StartFrame && (r.Start == 0 || time >= r.Start-timeSlack)
	return started && !r.Past(index, time)
}

// Past reports whether this frame, and so every later one, lies beyond the range.
func (r Range) Past(index int, time float64) bool {
	return (r.EndFrame > 0 && index >= r.EndFrame) || (r.End > 0 && time >= r.End-timeSlack)
}

// String describes the range, as in "1.5 s to frame 84". It is empty for the whole clip.
func (r Range) String() string {
	if r == (Range{}) {
		return ""
	}
	return bound(r.Start, r.StartFrame, "start") + " to " + bound(r.End, r.EndFrame, "end")
}

func bound(seconds float64, frame int, otherwise string) string {
	switch {
	case seconds > 0:
		return strconv.FormatFloat(seconds, 'f', -1, 64) + " s"
	case frame > 0:
		return "frame " + strconv.Itoa(frame)
	}
	return otherwise
}

// mayOverlap reports whether two ranges can share a frame. Without the frame
// rate, a bound in seconds is never known to lie before one in frames.
func (r Range) mayOverlap(other Range) bool {
	return !r.Past(other.StartFrame, other.Start) && !other.Past(r.StartFrame, r.Start)
}

// Background is the label of time in which none of the classes occurs.
const Background = "background"
