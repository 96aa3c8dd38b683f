package video

import (
	"iter"

	"example.com/kinema/features/plane"
)

// Frame is one picture of a clip. The receiver may keep it.
type Frame struct {
	// Index counts the clip's frames from 0, including any that were skipped.
	Index int
	// Time is in seconds from the clip's first frame, and rises strictly.
	Time float64
	// Image is the picture in grey, upright and with square pixels.
	Image plane.Bytes
	// SourceW and SourceH are the upright picture's size before it was scaled to Image.
	SourceW, SourceH int
}

// Stream is a clip's frames in order. An error ends it.
type Stream = iter.Seq2[Frame, error]
