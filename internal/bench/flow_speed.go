//go:build unix

package main

import (
	"encoding/binary"
	"math"
	"os"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

func init() { measure("speed/flow", flowSpeed) }

// A flowTask is clips of one size and length, with the true flow of the first pair if it is known.
type flowTask struct {
	clips [][]plane.Bytes
	truth []float32 // u and v by turns
	files []string  // the same, for the peer
}

// flowSpeed gives every method the same grey frames, and times it with its memory already allocated.
func flowSpeed(b *bench) {
	var pairs []flowTask
	for _, name := range []string{"Grove2", "Hydrangea", "RubberWhale", "Urban2"} {
		const floHeader = 12 // a tag, the width and the height
		flo := must(os.ReadFile(b.path("middlebury", name, "flow10.flo")))[floHeader:]
		truth := make([]float32, len(flo)/4)
		must(binary.Decode(flo, binary.LittleEndian, truth))
		pairs = append(pairs, b.flowTask(truth, 2, b.path("middlebury", name)))
	}
	const clips, frames = 8, 15 // the shortest clips have 15 frames
	rows, _ := must(dataset.Load(b.path("jhmdb", "split1.csv"), dataset.Options{})).Split()
	var paths []string
	for i := range clips {
		paths = append(paths, rows[i*len(rows)/clips].Path)
	}
	film := b.flowTask(nil, frames, paths...)

	header("flow", "Middlebury: mean end-point error", "CPU ms a frame", "J-HMDB, 320×240: CPU ms a frame")
	show := func(name string, run func(flowTask) peerResult) {
		var miss, spent float64
		for _, pair := range pairs {
			r := run(pair)
			miss, spent = miss+r.Quality, spent+r.Seconds/float64(r.Count)
		}
		n, r := float64(len(pairs)), run(film)
		row("%s | %.3f | %.1f | %.2f", name, miss/n, 1000*spent/n, 1000*r.Seconds/float64(r.Count))
	}
	show("Kinema, `Accurate`", func(t flowTask) peerResult { return t.run(flow.Accurate) })
	show("Kinema, `Fast`", func(t flowTask) peerResult { return t.run(flow.Fast) })
	for _, peer := range [][2]string{{"DIS medium", "medium"}, {"DIS fast", "fast"}, {"Farnebäck", "farneback"}} {
		show("OpenCV "+peer[0], func(t flowTask) peerResult {
			return b.peer("dense_flow.py", append([]string{peer[1]}, t.files...)...)
		})
	}
}

// flowTask reads the first frames of each clip.
func (b *bench) flowTask(truth []float32, frames int, paths ...string) flowTask {
	t := flowTask{truth: truth}
	var grey []float32
	for _, path := range paths {
		var clip []plane.Bytes
		for frame, err := range video.Frames(b.ctx, path, video.Options{}) {
			check(err)
			for _, value := range frame.Image.Pix {
				grey = append(grey, float32(value))
			}
			if clip = append(clip, frame.Image); len(clip) == frames {
				break
			}
		}
		t.clips = append(t.clips, clip)
	}
	w, h := t.clips[0][0].W, t.clips[0][0].H
	t.files = []string{b.array(grey, len(paths), frames, h, w)}
	if truth != nil {
		t.files = append(t.files, b.array(truth, h, w, 2))
	}
	return t
}

// run does what peers/dense_flow.py does.
func (t flowTask) run(quality flow.Quality) (r peerResult) {
	dense := flow.Dense{Quality: quality}
	dense.Next(t.clips[0][0])
	field, _ := dense.Next(t.clips[0][1])
	r.Quality = endPointError(field, t.truth)
	// The clips run as one sequence, so the step from one to the next counts as a frame too.
	r.Count = len(t.clips) * len(t.clips[0])
	r.Seconds = median(3, func() cost {
		return timed(func() {
			for _, clip := range t.clips {
				for _, image := range clip {
					dense.Next(image)
				}
			}
		})
	}).cpu
	return r
}

func endPointError(field flow.Field, truth []float32) float64 {
	const unknown = 1e9
	var sum, count float64
	for i := range len(truth) / 2 {
		if u, v := truth[2*i], truth[2*i+1]; max(u, -u, v, -v) <= unknown {
			sum += math.Hypot(float64(field.U.Pix[i]-u), float64(field.V.Pix[i]-v))
			count++
		}
	}
	return sum / count
}
