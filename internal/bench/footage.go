//go:build unix

package main

import (
	"fmt"
	"image"
	"path/filepath"
	"strconv"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// footage is a file that was made for a race.
type footage struct{ path, name string }

// remake has ffmpeg write so many frames, at a size, from what its arguments read. The extension sets the format.
func (b *bench) remake(extension string, size image.Point, frames int, input ...string) footage {
	f := footage{filepath.Join(b.fresh(), "made"+extension), fmt.Sprintf("%d×%d", size.X, size.Y)}
	if frames > 1 {
		f.name = fmt.Sprintf("%d frames of %s", frames, f.name)
	}
	b.command("ffmpeg", append(input, "-frames:v", strconv.Itoa(frames), "-s", fmt.Sprintf("%dx%d", size.X, size.Y),
		"-vf", "setsar=1", "-aspect", fmt.Sprintf("%d:%d", size.X, size.Y), "-an", "-preset", "veryfast", "-q:v", "3", f.path)...)
	return f
}

// film is the start of J-HMDB's first test clip of split 1, in a loop if it is too short.
func (b *bench) film(size image.Point, frames int) footage {
	_, test := must(dataset.Load(b.path("jhmdb", "split1.csv"), dataset.Options{})).Split()
	return b.remake(".mp4", size, frames, "-stream_loop", "-1", "-i", test[0].Path)
}

// boxer is a KTH clip of one figure, in a loop if it is too short.
func (b *bench) boxer(size image.Point, frames int) footage {
	return b.remake(".mp4", size, frames, "-stream_loop", "-1", "-i", b.boxingClip())
}

func (b *bench) boxingClip() string {
	return b.path("kth", "clips", "boxing", "person01_boxing_d1_uncomp.avi")
}

// photograph is a JPEG in colour.
func (b *bench) photograph(size image.Point) footage {
	return b.remake(".jpg", size, 1, "-i", b.path("middlebury", "Grove2", "frame10.png"))
}

func (b *bench) frames(path string, o video.Options) (frames []video.Frame) {
	for f, err := range video.Frames(b.ctx, path, o) {
		frames = append(frames, must(f, err))
	}
	return frames
}

// pictures saves some of one size for a peer.
func (b *bench) pictures(all ...plane.Bytes) string {
	var values []float32
	for _, picture := range all {
		for _, v := range picture.Pix {
			values = append(values, float32(v))
		}
	}
	return b.array(values, len(all), all[0].H, all[0].W)
}

func describe(features encode.Features, frames []video.Frame, emit func(matrix.Dense)) {
	describer := features.Start(emit)
	for _, f := range frames {
		describer.Add(f)
	}
	describer.Close()
}

// quickVocabulary is fitted to the fewest rows that give it its size.
func (b *bench) quickVocabulary(features encode.Features, frames []video.Frame, gaussians int) *encode.Vocabulary {
	const rowsEach = 60 // a Gaussian needs 40, and not every channel takes every row
	sampler := encode.NewSampler(features.Layout().Width, rowsEach*gaussians, 1)
	describe(features, frames, sampler.Add)
	return must(encode.Fit(b.ctx, features.Layout(), sampler.Rows(), encode.Options{Size: gaussians}))
}
