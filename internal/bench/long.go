//go:build unix

package main

import (
	"fmt"
	"path/filepath"

	"example.com/kinema/features/synth"
)

func init() { measure("speed/long", longRecordings) }

// longRecordings labels a synthetic 160×120 recording, and one ten times as long, with a stored model of each family.
func longRecordings(b *bench) {
	const clipSeconds = 20
	dir := b.fresh()
	clip := filepath.Join(dir, "clip.mp4")
	check(synth.Clip{Action: "wave", Seconds: clipSeconds}.Save(b.ctx, clip))
	header("`kinema predict`", "minutes", "CPU s", "wall s", "cores busy", "peak MB")
	for _, minutes := range []int{3, 30} {
		recording := filepath.Join(dir, fmt.Sprint(minutes, ".mp4"))
		b.command("ffmpeg", "-stream_loop", fmt.Sprint(minutes*60/clipSeconds-1), "-i", clip, "-c", "copy", recording)
		for _, name := range []string{"mmhcrf", "trajectories"} {
			c := b.command(b.kinema, "predict", filepath.Join("testdata", "format1", name+".kinema"), recording)
			row("%s | %d | %.1f | %.1f | %.1f | %.0f", name, minutes, c.cpu, c.wall, c.cpu/c.wall, c.megabytes)
		}
	}
}
