// Package recording extracts features from a clip of any length, on every core and in constant memory.
//
// A long recording is cut into chunks at fixed times, and each chunk is read on its own after a short
// lead-in. So features depend on the file alone: not on who computes which chunk, nor on which ranges
// are wanted. A short clip is one chunk, for which ffmpeg starts once at most.
//
// The methods of [File] go through a whole recording. Those of [Chunk] are for callers who share out the
// chunks themselves. A fault of the file is a *[video.Error].
package recording

import (
	"context"
	"errors"
	"image"
	"iter"
	"math"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/parallel"
)

// Version changes whenever a file is decoded, cut or put together in another way. It is part of cache keys.
const Version = 2

const (
	// usualChunk, in seconds, makes lead-ins and seeking about a tenth of the work.
	usualChunk = 60
	// fewestChunks is the length, in chunks, above which a file is worth an index.
	fewestChunks = 2
	// slowestRate is the frames a second under which chunks are made longer, so that a time-lapse is not cut into crumbs.
	slowestRate = 4
)

// File is a video file, a folder of frames or an image, and how to look at it.
type File struct {
	Path string
	// Boxes say where the figure is, by frame index and in the whole picture's pixels. With none the tracker finds it.
	Boxes map[int]plane.Rect
	// Crop is as in [video.Options].
	Crop image.Rectangle
	// Salvage is as in [video.Options]. Such a file is one chunk.
	Salvage bool
	// ChunkSeconds is the length of a chunk. It has a slight effect on the features. Under 1 means a minute.
	ChunkSeconds float64

	batch *video.Batch
}

// Together returns files that are about to be read once each, in this order and in the same way. The small ones then share ffmpegs.
func Together(files []File) []File {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	files = slices.Clone(files)
	for i, batch := range video.Batches(paths) {
		files[i].batch = batch
	}
	return files
}

func (f File) chunkSeconds() float64 {
	if f.ChunkSeconds >= 1 {
		return f.ChunkSeconds
	}
	return usualChunk
}

// Chunk is a stretch of a file that can be worked on alone.
type Chunk struct {
	file  File
	span  dataset.Range // in seconds
	index *video.Index  // nil for a file that is hoped to be short
}

// Short returns the whole file as one chunk. If it turns out to be long, work on
// that chunk fails with [video.ErrLong] before it has begun, and [File.Chunks] is needed.
func (f File) Short() Chunk { return Chunk{file: f} }

// Chunks cuts a long file, whose index comes from [video.Scan]. A file that cannot be sought is one chunk.
func (f File) Chunks(index *video.Index) []Chunk {
	var chunks []Chunk
	length, span := f.chunkSeconds(), dataset.Range{}
	fewest := int(slowestRate * length)
	for first := 0; first+fewest < len(index.Times); first = index.Before(span.Start) {
		span.End = (math.Floor(index.Times[first+fewest]/length) + 1) * length
		if span.End+length/2 > index.Times[len(index.Times)-1] { // the last chunk takes in a short remainder
			break
		}
		chunks, span = append(chunks, Chunk{f, span, index}), dataset.Range{Start: span.End}
	}
	return append(chunks, Chunk{f, dataset.Range{Start: span.Start}, index})
}

// frames reads the file from a time on. The caller stops where the chunk ends.
func (c Chunk) frames(ctx context.Context, o video.Options, start float64) video.Stream {
	o.Crop, o.Salvage, o.Index, o.Start = c.file.Crop, c.file.Salvage, c.index, max(start, 0)
	if c.index == nil {
		o.Longest, o.Batch = fewestChunks*c.file.chunkSeconds(), c.file.batch
	}
	return video.Frames(ctx, c.file.Path, o)
}

// Withhold ends a stream at its error as if it were complete, and keeps the error
// in failure. A step that looks ahead then delivers what it was still holding.
func Withhold[T any](stream iter.Seq2[T, error], failure *error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for value, err := range stream {
			if *failure = err; err != nil || !yield(value, nil) {
				return
			}
		}
	}
}

// orIndexed yields short's values or, if it finds the file long, those of long.
func orIndexed[T any](ctx context.Context, f File, short iter.Seq2[T, error], long func(*video.Index) iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for value, err := range short {
			if errors.Is(err, video.ErrLong) {
				var index *video.Index
				if index, err = video.Scan(ctx, f.Path); err == nil {
					long(index)(yield)
					return
				}
			}
			if !yield(value, err) {
				return
			}
		}
	}
}

// inOrder yields the values of every chunk of a file, which are computed on all cores.
func inOrder[T any](ctx context.Context, f File, of func(context.Context, Chunk) iter.Seq2[T, error]) iter.Seq2[T, error] {
	return orIndexed(ctx, f, of(ctx, f.Short()), func(index *video.Index) iter.Seq2[T, error] {
		chunks := f.Chunks(index)
		return parallel.Chain(ctx, len(chunks), func(ctx context.Context, i int) iter.Seq2[T, error] { return of(ctx, chunks[i]) })
	})
}
