//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/pipelines"
)

func init() { measure("accuracy/segments", segmentAccuracy) }

// joinedName is that of the recording beside the manifest that join returns.
const joinedName = "joined.mp4"

// segmentAccuracy trains on five of Weizmann's people, and cuts into segments one recording of the other four.
func segmentAccuracy(b *bench) {
	manifest, cache := b.path("weizmann", "split1.csv"), b.fresh()
	_, test := must(dataset.Load(manifest, dataset.Options{})).Split()
	truth := b.join(test)
	header("method", "seconds", "frame accuracy", "segment F1", "true segments", "found", "matched")
	for _, method := range []string{"mmhcrf", "root", "pska"} {
		var s pipelines.SegmentScores
		run := b.train(manifest, cache, "--method", method).run
		check(json.Unmarshal([]byte(b.command(b.kinema, "evaluate", run, truth, "--segments", "--json", "--cache", cache).out), &s))
		row("`%s` | %.1f | %.4f | %.4f | %d | %d | %d", method, s.Seconds, s.FrameAccuracy, s.SegmentF1, s.True, s.Found, s.Matched)
	}
}

// join shuffles clips, makes one recording of their frames up to each one's end_frame, and returns its manifest.
func (b *bench) join(clips []dataset.Row) string {
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(clips), func(i, j int) { clips[i], clips[j] = clips[j], clips[i] })
	var args []string
	var trims, names, manifest strings.Builder
	manifest.WriteString("path,label,start_frame,end_frame\n")
	frames := 0
	for i, clip := range clips {
		args = append(args, "-i", clip.Path)
		fmt.Fprintf(&trims, "[%d]trim=end_frame=%d,setsar=1[v%[1]d];", i, clip.Range.EndFrame)
		fmt.Fprintf(&names, "[v%d]", i)
		fmt.Fprintf(&manifest, "%s,%s,%d,%d\n", joinedName, clip.Label, frames, frames+clip.Range.EndFrame)
		frames += clip.Range.EndFrame
	}
	dir, graph := b.fresh(), fmt.Sprintf("%s%sconcat=n=%d,settb=1/25,setpts=N", &trims, &names, len(clips))
	b.command("ffmpeg", append(args, "-filter_complex", graph, "-r", "25", "-c:v", "libx264", "-preset", "veryfast", "-crf", "16",
		"-threads", "1", filepath.Join(dir, joinedName))...)
	location := filepath.Join(dir, "joined.csv")
	check(os.WriteFile(location, []byte(manifest.String()), 0o600))
	return location
}
