//go:build unix

package main

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/npy"
	"example.com/kinema/learn/matrix"
)

// peerResult is what a script in peers prints.
type peerResult struct {
	Seconds, Quality float64
	Count            int
}

func (b *bench) peer(script string, args ...string) (r peerResult) {
	args = append([]string{filepath.Join("internal", "bench", "peers", script)}, args...)
	check(json.Unmarshal([]byte(b.command(b.python, args...).out), &r))
	return r
}

func (b *bench) decode(clip string) cost {
	return b.command("ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-i", clip, "-f", "null", "-").cost
}

// array saves values for a peer, and returns the file's path.
func (b *bench) array(values []float32, shape ...int) string {
	path := filepath.Join(b.fresh(), "array.npy")
	check(files.Write(context.Background(), path, func(w io.Writer) error { return npy.Write(w, values, shape...) }))
	return path
}

func (b *bench) dense(m matrix.Dense) string { return b.array(m.Data, m.Rows, m.Cols) }
