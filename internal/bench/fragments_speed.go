//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strconv"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/fragment"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/parallel"
)

func init() { measure("speed/summarize", summarySpeed) }

func (b *bench) framesOf(r dataset.Row) (frames []fragment.Frame, err error) {
	for f, err := range fragment.Describe(recording.File{Path: r.Path}.Sightings(b.ctx, r.Range, false), false, nil) {
		if err != nil {
			return nil, err
		}
		frames = append(frames, f)
	}
	return frames, nil
}

// summarySpeed runs the whole command, from an empty cache, on 3,000 and on 30,000 fragments of synthetic clips.
func summarySpeed(b *bench) {
	// These stay in view, and each clip of a minute has 746 fragments.
	actions, data := []string{"jack", "jump", "wave", "bend"}, b.fresh()
	small := must(synth.WriteSet(b.ctx, b.fresh(), 2, 0))
	run := b.train(small, b.fresh(), "--method", "root").run
	header("clips of a minute", "fragments", "CPU s", "wall s", "peak MB")
	for _, clips := range []int{5, 44} {
		rows := make([]dataset.Row, clips)
		check(parallel.For(b.ctx, clips, func(i int) error {
			rows[i] = dataset.Row{Path: filepath.Join(data, fmt.Sprint(i, ".mp4")), Label: actions[i%len(actions)], Group: strconv.Itoa(i)}
			return synth.Clip{Action: rows[i].Label, Person: i + 1, Seconds: 60}.Save(b.ctx, rows[i].Path)
		}))
		out := b.fresh()
		args := []string{"summarize", run, "--data", b.manifest(rows), "--out", out, "--cache", b.fresh()}
		for _, action := range actions {
			args = append(args, "--class", action)
		}
		done := b.command(b.kinema, args...)
		row("%d | %d | %.0f | %.0f | %.0f", clips, readIndex(out).Fragments, done.cpu, done.wall, done.megabytes)
	}
}
