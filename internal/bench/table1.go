//go:build unix

package main

import (
	"fmt"
	"strconv"
)

func init() { measure("accuracy/table1", table1) }

// table1 repeats Table 1 of Wang and Mori (CVPR 2009), as the mean of Weizmann's three splits.
func table1(b *bench) {
	header("method", "part labels", "per frame", "published", "per video", "published")
	cache := b.fresh()
	for _, published := range []struct {
		method         string
		labels         int
		frames, videos float64
	}{
		{"hcrf", 6, 0.8682, 0.9167}, {"hcrf", 10, 0.9029, 0.9722}, {"hcrf", 20, 0.8557, 0.9444},
		{"mmhcrf", 6, 0.8996, 0.9722}, {"mmhcrf", 10, 0.9311, 1}, {"mmhcrf", 20, 0.8891, 0.9722},
	} {
		frames, videos, _ := b.weizmann(cache, "--method", published.method, "--context", "0", "--parts", strconv.Itoa(published.labels))
		row("`%s` | %d | %.4f | %.4f | %.4f | %.4f", published.method, published.labels, frames, published.frames, videos, published.videos)
	}
}

// weizmann returns the mean accuracy of the three splits per frame and per video, and each one's per frame.
func (b *bench) weizmann(cache string, flags ...string) (frames, videos float64, each []string) {
	for split := 1; split <= 3; split++ {
		t := b.train(b.path("weizmann", fmt.Sprintf("split%d.csv", split)), cache, flags...)
		frames, videos = frames+t.FrameAccuracy/3, videos+t.Accuracy/3
		each = append(each, fmt.Sprintf("%.4f", t.FrameAccuracy))
	}
	return frames, videos, each
}
