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
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
)

// footage is a file that was made for a race.
type footage struct{ path, name string }

// remake has ffmpeg write so many frames of a source, in a loop if it is too short, at a size. The extension of file sets the format.
func (b *bench) remake(file string, size image.Point, frames int, source func() string) footage {
	name := fmt.Sprintf("%d×%d", size.X, size.Y)
	if frames > 1 {
		name = fmt.Sprintf("%d frames of %s", frames, name)
	}
	dir := b.shared(file+" "+name, func(dir string) {
		b.command("ffmpeg", "-stream_loop", "-1", "-i", source(), "-frames:v", strconv.Itoa(frames), "-an", "-preset", "veryfast", "-q:v", "3",
			"-vf", fmt.Sprintf("scale=%d:%d,setsar=1", size.X, size.Y), filepath.Join(dir, file))
	})
	return footage{filepath.Join(dir, file), name}
}

// film is J-HMDB's first test clip of split 1.
func (b *bench) film(size image.Point, frames int) footage {
	return b.remake("film.mp4", size, frames, func() string {
		_, test := must(dataset.Load(b.path("jhmdb", "split1.csv"), dataset.Options{})).Split()
		return test[0].Path
	})
}

// boxer is a KTH clip of one figure.
func (b *bench) boxer(size image.Point, frames int) footage {
	return b.remake("boxer.mp4", size, frames, b.boxingClip)
}

func (b *bench) boxingClip() string {
	return b.path("kth", "clips", "boxing", "person01_boxing_d1_uncomp.avi")
}

// photograph is a JPEG in colour.
func (b *bench) photograph(size image.Point) footage {
	return b.remake("grove.jpg", size, 1, func() string { return b.path("middlebury", "Grove2", "frame10.png") })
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
func (b *bench) quickVocabulary(name string, features encode.Features, from footage, gaussians int) *encode.Vocabulary {
	const rowsEach = 60 // a Gaussian needs 40, and not every channel takes every row
	key := store.KeyOf("vocabulary")
	cache := b.shared("vocabulary of "+name, func(dir string) {
		sampler := encode.NewSampler(features.Layout().Width, rowsEach*gaussians, 1)
		check(encode.Describe(b.ctx, from.path, features, sampler.Add))
		check(store.Save(b.ctx, dir, key, must(encode.Fit(b.ctx, features.Layout(), sampler.Rows(), encode.Options{Size: gaussians}))))
	})
	return must(store.Load[*encode.Vocabulary](b.ctx, cache, key))
}
