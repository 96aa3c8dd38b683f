package dataset

import (
	"context"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
)

// smallClip is the size, in bytes, up to which decoding a file takes less than the two starts of ffmpeg for a scan.
const smallClip = 1 << 20

// Measure returns the time of each of a clip's frames. It decodes only clips that
// are small or cannot be sought. A fault of the clip is a *[video.Error].
func Measure(ctx context.Context, path string) (*video.Index, error) {
	return MeasureIn(ctx, path, nil)
}

// MeasureIn is [Measure] for one of a batch of clips.
func MeasureIn(ctx context.Context, path string, batch *video.Batch) (*video.Index, error) {
	if info, err := files.Stat(ctx, path); err != nil || info.Folder || info.Size > smallClip && !video.IsImage(path) {
		if index, err := video.Scan(ctx, path); err != nil || len(index.Times) > 0 {
			return index, err
		}
	}
	index := new(video.Index)
	for frame, err := range video.Frames(ctx, path, video.Options{MaxSide: 16, Batch: batch}) {
		if err != nil {
			return nil, err
		}
		index.Times = append(index.Times, frame.Time)
	}
	return index, nil
}

// Seconds returns how long a range of a measured clip lasts.
func (r Range) Seconds(index *video.Index) float64 {
	frames := r.frames(index)
	return max(0, timeOf(index, frames.to)-timeOf(index, frames.from))
}

// timeOf returns when a frame begins or, past the last, when the clip ends.
func timeOf(index *video.Index, frame float64) float64 {
	n := len(index.Times)
	if frame < float64(n) {
		return index.Times[int(frame)]
	}
	if n < 2 {
		return 0
	}
	return rounded(index.Times[n-1] + (index.Times[n-1]-index.Times[0])/float64(n-1))
}
