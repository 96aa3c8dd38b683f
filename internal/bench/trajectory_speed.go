//go:build unix

package main

import (
	"fmt"
	"os"

	"gonum.org/v1/gonum/stat"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/trajectory"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/npy"
	"example.com/kinema/learn/matrix"
)

func init() { measure("speed/trajectories", trajectorySpeed) }

// trajectorySpeed times both settings on decoded J-HMDB clips, and compares the papers' setting with the original program's rows.
func trajectorySpeed(b *bench) {
	const clipCount, sampleRows = 20, 20_000
	rows, _ := must(dataset.Load(b.path("jhmdb", "split1.csv"), dataset.Options{})).Split()
	var paths []string
	var clips [][]video.Frame
	frames := 0
	for i := range clipCount {
		paths = append(paths, rows[i*len(rows)/clipCount].Path)
		clips = append(clips, b.wholeClip(paths[i]))
		frames += len(clips[i])
	}
	peer := b.peer("farneback.py", paths...)
	yardstick := peer.Seconds / float64(peer.Count)
	header("work, with camera compensation", "CPU ms a frame", "Farnebäcks")
	row("OpenCV Farnebäck alone, %d frame pairs | %.2f | 1", peer.Count, 1000*yardstick)
	show := func(work string, run func(clip []video.Frame)) {
		each := median(3, func() cost {
			return timed(func() {
				for _, clip := range clips {
					run(clip)
				}
			})
		}).cpu / float64(frames)
		row("%s | %.2f | %.2f", work, 1000*each, each/yardstick)
	}

	usual, discard := trajectory.Options{}, func(matrix.Dense) {}
	show("the papers' setting", func(clip []video.Frame) { track(trajectory.Published(true, len(clip)), clip, discard) })
	show("the default setting", func(clip []video.Frame) { track(usual, clip, discard) })
	sampler := encode.NewSampler(usual.Layout().Width, sampleRows, 1)
	for _, clip := range clips {
		track(usual, clip, sampler.Add)
	}
	vocabulary := must(encode.Fit(b.ctx, usual.Layout(), sampler.Rows(), encode.Options{}))
	show("the default setting and its Fisher vector", func(clip []video.Frame) {
		encoder := vocabulary.NewEncoder()
		track(usual, clip, encoder.Add)
		encoder.Vector()
	})
	b.compareTrajectories()
}

func (b *bench) compareTrajectories() {
	file := must(os.Open(b.path("kth", "person01_boxing_d1.trajectories.npy")))
	defer func() { _ = file.Close() }()
	reference := matrix.Dense{Rows: 2092, Cols: 436}
	reference.Data = must(npy.Read(file, reference.Rows, reference.Cols))

	clip := b.wholeClip(b.path("kth", "clips", "boxing", "person01_boxing_d1_uncomp.avi"))
	options, count := trajectory.Published(false, len(clip)), 0
	ours, theirs := make([]float64, reference.Cols), make([]float64, reference.Cols)
	add := func(sums []float64, rows matrix.Dense) {
		for i, v := range rows.Data {
			sums[i%rows.Cols] += float64(v)
		}
	}
	add(theirs, reference)
	track(options, clip, func(rows matrix.Dense) { count += rows.Rows; add(ours, rows) })

	fmt.Println()
	header("KTH boxing clip, without compensation", "beside the original program")
	row("rows | %d of %d", count, reference.Rows)
	for _, c := range options.Layout().Channels {
		row("correlation of the mean %s | %.3f", c.Name, stat.Correlation(ours[c.Offset:][:c.Size], theirs[c.Offset:][:c.Size], nil))
	}
}

func (b *bench) wholeClip(path string) (frames []video.Frame) {
	for f, err := range video.Frames(b.ctx, path, video.Options{}) {
		frames = append(frames, must(f, err))
	}
	return frames
}

func track(o trajectory.Options, clip []video.Frame, emit func(matrix.Dense)) {
	describer := o.Start(emit)
	for _, f := range clip {
		describer.Add(f)
	}
	describer.Close()
}
