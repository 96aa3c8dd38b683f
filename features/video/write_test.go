package video

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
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
	for extension := range formats {
		want := image.Pt(33, 21)
		if strings.HasPrefix(formats[extension], h264) {
			want = image.Pt(34, 22)
		}
		path := filepath.Join(t.TempDir(), "-%d"+extension)
		must(t, Write(t.Context(), path, fps, slices.Values(pictures)))
		for i, f := range wantFrames(t, path, Options{}, len(greys)) {
			grey := float64(f.Image.Row(10)[16])
			if f.Image.W != want.X || f.Image.H != want.Y || math.Abs(f.Time-float64(i)/fps) > 1e-3 || math.Abs(grey-float64(greys[i])) > 1 {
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
		{"a.avi", 25, []plane.Bytes{flat(9000, 2, 0)}, "cannot write it: dimensions too large"},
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

func TestColourSurvivesWritingAndReading(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	orange, broken := color.RGBA{230, 120, 30, 255}, errors.New("the caller's own")
	picture := image.NewRGBA(image.Rect(5, 5, 69, 53))
	draw.Draw(picture, picture.Rect, image.NewUniform(orange), image.Point{}, draw.Src)
	write := func(name string, last error) error {
		return WriteImages(t.Context(), filepath.Join(dir, name), 25, func(yield func(image.Image, error) bool) {
			_ = yield(picture, nil) && yield(picture, last)
		})
	}
	must(t, errors.Join(write("a.mp4", nil), write("b.mp4", nil)))
	if err := write("a.mp4", broken); err != broken { //nolint:errorlint // it must come back as it is
		t.Errorf("got %v", err)
	}
	data := load(t, dir, "a.mp4")
	if !bytes.Equal(data, load(t, dir, "b.mp4")) || !bytes.Contains(data, []byte("avcC")) || bytes.Index(data, []byte("moov")) > bytes.Index(data, []byte("mdat")) {
		t.Error("the file is not repeatable H.264 with its index first")
	}
	render(t, dir, "-i a.mp4 -frames 1 a.png  -vf scale=out_color_matrix=bt709 -colorspace bt709 -frames 1 hd.mp4")
	for name, n := range map[string]int{"a.mp4": 2, "a.png": 1, "hd.mp4": 1} {
		f := wantFrames(t, filepath.Join(dir, name), Options{Colour: true, MaxSide: 24}, n)[0]
		got := f.Colour.RGBAAt(9, 9)
		if f.Colour.Rect != image.Rect(0, 0, 32, 24) || f.Image.W != 32 || math.Abs(float64(got.R)-230)+math.Abs(float64(got.G)-120)+math.Abs(float64(got.B)-30) > 9 {
			t.Errorf("%s: %v in %v", name, got, f.Colour.Rect)
		}
	}
}
