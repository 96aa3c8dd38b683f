package video

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/plane"
)

func flat(w, h int, grey uint8) plane.Bytes {
	return plane.Bytes{W: w, H: h, Pix: bytes.Repeat([]byte{grey}, w*h)}
}

func TestWriteKeepsSizeTimesAndFullRange(t *testing.T) {
	t.Parallel()
	const fps = 30000.0 / 1001
	greys := []uint8{0, 60, 200, 255}
	var pictures []plane.Bytes
	for _, grey := range greys {
		pictures = append(pictures, flat(33, 21, grey))
	}
	for extension := range muxers {
		path := filepath.Join(t.TempDir(), "-%d"+extension)
		must(t, Write(t.Context(), path, fps, slices.Values(pictures)))
		for i, f := range wantFrames(t, path, Options{}, len(greys)) {
			grey := float64(f.Image.Row(10)[16])
			if f.Image.W != 33 || f.Image.H != 21 || math.Abs(f.Time-float64(i)/fps) > 1e-3 || math.Abs(grey-float64(greys[i])) > 1 {
				t.Errorf("%s, frame %d: %d×%d at %v s, grey %v", extension, i, f.Image.W, f.Image.H, f.Time, grey)
			}
		}
	}
}

func TestFailedWriteLosesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	save(t, dir, "a.mp4", []byte("precious"))
	one := []plane.Bytes{flat(16, 16, 0)}
	for _, c := range []struct {
		name     string
		fps      float64
		pictures []plane.Bytes
		cause    string
	}{
		{"a.mp4", 25, nil, "no frame"},
		{"a.mp4", 0, one, "frame rate"},
		{"a.mp4", 25, append(one, flat(8, 8, 0)), "a frame is 8×8"},
		{"a.mp4", 25, []plane.Bytes{flat(9000, 2, 0)}, "cannot write it: dimensions too large"},
		{"a.txt", 25, one, "must end in"},
		{"absent/a.mp4", 25, one, "a.mp4: "},
	} {
		err := Write(t.Context(), filepath.Join(dir, c.name), c.fps, slices.Values(c.pictures))
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 || string(load(t, dir, "a.mp4")) != "precious" {
		t.Errorf("the folder now holds %v", left)
	}
}
