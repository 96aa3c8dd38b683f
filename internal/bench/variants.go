//go:build unix

package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/model"
)

func init() { measure("accuracy/variants", variantAccuracy) }

// variantAccuracy counts the test clips that keep their label when they are stored in another way.
func variantAccuracy(b *bench) {
	const h264 = " -c:v libx264 -preset ultrafast -crf 18"
	variants := []struct {
		name, flags string
		turned      bool
	}{
		{name: "4× larger", flags: "-vf scale=4*iw:4*ih" + h264},
		{name: "60 fps, by repeated frames", flags: "-vf fps=60" + h264},
		{name: "variable rate: 6 frames in 17 dropped", flags: `-vf select=lt(mod(n*n\,17)\,13) -fps_mode passthrough` + h264},
		{name: "stored rotated, with metadata", flags: "-vf transpose=cclock" + h264, turned: true},
		{name: "10-bit HEVC", flags: "-pix_fmt yuv420p10le -c:v libx265 -preset ultrafast -crf 20"},
	}
	manifest, cache, methods := b.path("weizmann", "split1.csv"), b.fresh(), []string{"mmhcrf", "svm"}
	var models []*model.Model
	for _, method := range methods {
		models = append(models, must(model.Load(b.train(manifest, cache, "--method", method).run)))
	}
	labels := func(path string) (classes []int) {
		for _, m := range models {
			p, err := m.Predict(b.ctx, path, nil)
			if err != nil {
				p.Class = -1
			}
			classes = append(classes, p.Class)
		}
		return classes
	}
	originals := map[string][]int{}
	_, test := must(dataset.Load(manifest, dataset.Options{})).Split()
	for _, r := range test {
		originals[r.Path] = labels(r.Path)
	}

	header(append([]string{"same label after"}, methods...)...)
	copied := filepath.Join(b.fresh(), "variant.mp4")
	for _, v := range variants {
		same := make([]int, len(models))
		for path, want := range originals {
			b.command("ffmpeg", append(append([]string{"-y", "-i", path}, strings.Fields(v.flags)...), "-threads", "1", copied)...)
			if v.turned {
				markTurned(copied)
			}
			for i, class := range labels(copied) {
				if class >= 0 && class == want[i] {
					same[i]++
				}
			}
		}
		row("%s | %[3]d of %[2]d | %[4]d of %[2]d", v.name, len(originals), same[0], same[1])
	}
}

// markTurned has players show an MP4 file a quarter turn clockwise, as a phone does. Each version of ffmpeg has another flag for it.
func markTurned(path string) {
	const matrixAt, one = 44, 1 << 16
	file := must(os.ReadFile(path))
	must(binary.Encode(file[bytes.LastIndex(file, []byte("tkhd"))+matrixAt:], binary.BigEndian, []int32{0, one, 0, -one, 0}))
	check(os.WriteFile(path, file, 0o600))
}
