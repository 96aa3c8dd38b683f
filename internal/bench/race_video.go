//go:build unix

package main

import (
	"image"
	"iter"
	"path/filepath"

	"example.com/kinema/features/efros"
	tracker "example.com/kinema/features/figure"
	"example.com/kinema/features/fragment"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/trajectory"
	"example.com/kinema/features/video"
)

func init() {
	enter("video", videoRaces)
	enter("figure", figureRaces)
	enter("extract", extractRaces)
}

// besideDecoding races some work on a file against ffmpeg, which only decodes it.
func (b *bench) besideDecoding(work string, f footage, ours func() cost) {
	b.race(race{work: work, input: f.name, ours: ours, peer: "ffmpeg, decoding", theirs: func() float64 {
		return median(3, func() cost { return b.decode(f.path) }).cpu
	}})
}

// drain times a stream to its end.
func drain[T any](stream iter.Seq2[T, error]) func() cost {
	return func() cost {
		return timed(func() {
			for _, err := range stream {
				check(err)
			}
		})
	}
}

func replay[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// videoRaces reads files as training does, shrunk and in grey.
func videoRaces(b *bench) {
	reading := trajectory.Options{}.Reading()
	for _, f := range []footage{b.film(image.Pt(250, 186), 40), b.film(image.Pt(1920, 1080), 100), b.photograph(image.Pt(4001, 3001))} {
		b.besideDecoding("`video.Frames`", f, drain(video.Frames(b.ctx, f.path, reading)))
	}
	for _, f := range []footage{b.boxer(image.Pt(202, 150), 50), b.boxer(image.Pt(202, 150), 1700)} { // one chunk, and two
		b.besideDecoding("`recording.File.Motion`", f, drain(recording.File{Path: f.path}.Motion(b.ctx)))
	}
}

// figureRaces takes frames that are decoded already.
func figureRaces(b *bench) {
	for _, f := range []footage{b.boxer(image.Pt(202, 150), 50), b.boxer(image.Pt(854, 480), 300)} {
		frames := replay(b.frames(f.path, efros.Reading(efros.Rate)))
		var sightings []tracker.Sighting
		for s, err := range tracker.Track(frames) {
			sightings = append(sightings, must(s, err))
		}
		b.race(race{work: "`figure.Track`", input: f.name, ours: drain(tracker.Track(frames))})
		b.race(race{work: "`efros.Describe`", input: f.name, ours: drain(efros.Describe(replay(sightings), nil))})
		b.race(race{work: "`fragment.Describe`", input: f.name, ours: drain(fragment.Describe(replay(sightings), false, nil))})
	}
}

func extractRaces(b *bench) {
	out := filepath.Join(b.scratch, "features.npy")
	extract := func(kind string, inputs ...footage) {
		for _, f := range inputs {
			b.besideDecoding("`kinema extract "+kind+"`", f, func() cost { return b.command(b.kinema, "extract", kind, f.path, "--out", out).cost })
		}
	}
	small, hd := image.Pt(202, 150), image.Pt(1280, 720)
	films, boxers := []footage{b.film(small, 20), b.film(hd, 20)}, []footage{b.boxer(small, 50), b.boxer(hd, 200)}
	extract("flow", films...)
	extract("trajectories", films...)
	extract("figure", boxers...)
	extract("efros", boxers...)
	extract("sift", b.photograph(small), b.photograph(image.Pt(4001, 3001)))
}
