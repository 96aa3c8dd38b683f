//go:build unix

package main

import (
	"context"
	"io"
	"path/filepath"

	"example.com/kinema/features/synth"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/npy"
)

func init() { measure("speed/growth", growth) }

func (b *bench) decode(clip string) cost {
	return b.command("ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-i", clip, "-f", "null", "-").cost
}

// array saves values for a peer, and returns the file's path.
func (b *bench) array(values []float32, shape ...int) string {
	path := filepath.Join(b.fresh(), "array.npy")
	check(files.Write(context.Background(), path, func(w io.Writer) error { return npy.Write(w, values, shape...) }))
	return path
}

// growth trains on a synthetic set, and on one ten times its size.
func growth(b *bench) {
	header("synthetic clips", "CPU s", "wall s", "peak MB", "rounds: root + parts", "per video")
	for _, people := range []int{15, 150} {
		t := b.train(must(synth.WriteSet(b.ctx, b.fresh(), people, people/3)), b.fresh(), "--method", "mmhcrf")
		row("%d | %.1f | %.1f | %.0f | %d + %d | %.3f", t.TrainingRows+t.Rows, t.cpu, t.wall, t.megabytes, t.Solver[0].Rounds, t.Solver[1].Rounds, t.Accuracy)
	}
}
