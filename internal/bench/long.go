//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/model"
)

func init() { measure("speed/long", longRecordings) }

// longRecordings cuts looped footage into segments with a Weizmann model of each family: small pictures for
// ten minutes and for two hours, and 1080p for just long enough to be read in chunks, as any long recording is.
func longRecordings(b *bench) {
	manifest, cache := b.path("weizmann", "split1.csv"), b.fresh()
	people, _ := must(dataset.Load(manifest, dataset.Options{})).Split()
	source := filepath.Join(filepath.Dir(b.join(people)), joinedName)
	methods, runs := []string{"mmhcrf", "pska"}, map[string]string{}
	for _, method := range methods {
		m := must(model.Load(b.train(manifest, cache, "--method", method).run))
		if m.Vectors != nil { // it would shrink 1080p to Weizmann's size, and have less to do than a model of large clips
			m.Vectors.Encoding.Descriptors = model.NewDescriptors(model.Clips, m.Settings)
		}
		runs[method] = filepath.Join(b.fresh(), model.FileName)
		check(m.Save(runs[method]))
	}
	header("recording", "work", "CPU s", "wall s", "times real time", "peak MB")
	for _, r := range []struct {
		width, height, minutes int
		filters                string
	}{
		{90, 72, 10, ""}, {90, 72, 120, ""},
		// Grain gives the decoder as much to do as a camera's footage does.
		{1920, 1080, 4, ",fps=30,noise=alls=4:allf=t -b:v 8M"},
	} {
		dir := b.fresh()
		piece, recording := filepath.Join(dir, "piece.mp4"), filepath.Join(dir, "long.mp4")
		b.command("ffmpeg", slices.Concat([]string{"-t", "10", "-i", source, "-vf"},
			strings.Fields(fmt.Sprintf("scale=%d:%d,setsar=1%s -c:v libx264 -preset veryfast -g 60", r.width, r.height, r.filters)), []string{piece})...)
		b.command("ffmpeg", "-stream_loop", fmt.Sprint(6*r.minutes-1), "-i", piece, "-c", "copy", recording)
		show := func(work string, o outcome) {
			row("%d×%d, %d min | %s | %.1f | %.1f | %.1f | %.0f", r.width, r.height, r.minutes, work, o.cpu, o.wall, 60*float64(r.minutes)/o.wall, o.megabytes)
		}
		if r.filters != "" {
			show("ffmpeg, decoding alone", b.command("ffmpeg", "-i", recording, "-f", "null", "-"))
		}
		for _, method := range methods {
			show("`predict --segments`, "+method, b.command(b.kinema, "predict", runs[method], recording, "--segments"))
		}
	}
}
