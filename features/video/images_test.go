package video

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// stripes encodes an image, 8 pixels high, whose columns are grey-20 and grey+20 by turns.
func stripes(t *testing.T, encode func(io.Writer, image.Image) error, w, grey int) []byte {
	const h = 8
	picture := image.NewRGBA(image.Rect(0, 0, w, h))
	for i := range w * h {
		level := uint8(grey - 20 + 40*(i%2))
		copy(picture.Pix[4*i:], []uint8{level, level, level, 255})
	}
	var data bytes.Buffer
	must(t, encode(&data, picture))
	return data.Bytes()
}

func TestFolderOfFrames(t *testing.T) {
	dir := t.TempDir()
	asJPEG := func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, &jpeg.Options{Quality: 100}) }
	asTIFF := func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }
	save(t, dir, "f1.png", stripes(t, png.Encode, 12, 50))
	save(t, dir, "F2.JPG", stripes(t, asJPEG, 12, 100))
	save(t, dir, "f009.bmp", stripes(t, bmp.Encode, 12, 150))
	save(t, dir, "f10.tif", stripes(t, asTIFF, 12, 200))
	for _, clutter := range []string{"._f1.png", ".DS_Store", "Thumbs.db", "notes.txt"} {
		save(t, dir, clutter, []byte("clutter"))
	}
	must(t, os.Mkdir(filepath.Join(dir, "old.png"), 0o777))

	for i, f := range wantFrames(t, dir, Options{MaxSide: 4}, 4) {
		if f.Index != i || f.Time != float64(i)/25 || f.Image.W != 6 || f.Image.H != 4 || f.SourceW != 12 || f.SourceH != 8 {
			t.Errorf("frame %d is %+v", i, f)
		}
		if want := uint8(50 + 50*i); slices.Min(f.Image.Pix) < want-1 || slices.Max(f.Image.Pix) > want+1 {
			t.Errorf("frame %d has pixels %v, want %d", i, f.Image.Pix, want)
		}
	}
	if f := wantFrames(t, dir, Options{Rate: 12.5}, 2)[1]; f.Index != 2 || f.Image.Pix[0] != 130 || f.Image.Pix[1] != 170 {
		t.Errorf("at half the rate, the second frame is %+v", f)
	}
	wantFrames(t, filepath.Join(dir, "f1.png"), Options{}, 1)
	for _, err := range Frames(t.Context(), dir, Options{Rate: 25}) {
		must(t, err)
		break // a further frame would panic
	}
}

func TestBadFolders(t *testing.T) {
	wantRefusal(t, t.TempDir(), "no images")
	good := stripes(t, png.Encode, 12, 50)
	huge := stripes(t, bmp.Encode, 12, 50)
	binary.LittleEndian.PutUint32(huge[18:], 30000)
	binary.LittleEndian.PutUint32(huge[22:], 30000)
	for cause, data := range map[string][]byte{
		"frame 2.png: it is 8×8, but the first frame is 12×8": stripes(t, png.Encode, 8, 50),
		"frame 2.png: not an image":                           []byte("text"),
		"frame 2.png: the image is damaged":                   good[:len(good)-20],
		"frame 2.png: a frame has more than 128 million":      huge,
	} {
		dir := t.TempDir()
		save(t, dir, "1.png", good)
		save(t, dir, "2.png", data)
		wantRefusal(t, dir, cause)
	}
}

func TestExtensions(t *testing.T) {
	for name, want := range map[string][2]bool{
		"a.MP4": {true, false}, "a.b.webm": {true, false}, "a.JPEG": {false, true}, "mp4": {}, "a.mp4.txt": {},
	} {
		if got := [2]bool{IsVideo(name), IsImage(name)}; got != want {
			t.Errorf("%s: video and image are %v", name, got)
		}
	}
}
