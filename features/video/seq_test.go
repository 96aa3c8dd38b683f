package video

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// sequence returns a Norpix file of 10 frames a second, in which frame i is flat and has the grey 50i.
func sequence(frames, gap int) []byte {
	file := make([]byte, seqHeader)
	binary.LittleEndian.PutUint32(file, seqMagic)
	binary.LittleEndian.PutUint32(file[seqCountOffset:], uint32(frames))
	binary.LittleEndian.PutUint64(file[seqRateOffset:], math.Float64bits(10))
	for i := range frames {
		var picture bytes.Buffer
		_ = jpeg.Encode(&picture, &image.Gray{Pix: bytes.Repeat([]byte{byte(50 * i)}, 16*8), Stride: 16, Rect: image.Rect(0, 0, 16, 8)}, &jpeg.Options{Quality: 100})
		file = slices.Concat(binary.LittleEndian.AppendUint32(file, uint32(picture.Len()+4)), picture.Bytes(), make([]byte, gap))
	}
	return file
}

func TestNorpixSequences(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.SEQ")
	for _, gap := range []int{8, 16} {
		if err := os.WriteFile(path, sequence(4, gap), 0o600); err != nil {
			t.Fatal(err)
		}
		var got [][4]float64
		for f, err := range Frames(t.Context(), path, Options{Start: 0.2}) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, [4]float64{float64(f.Index), f.Time, float64(f.Image.W), float64(f.Image.Pix[0])})
		}
		index, err := Scan(t.Context(), path)
		if err != nil || !slices.Equal(index.Times, []float64{0, 0.1, 0.2, 0.3}) || !slices.Equal(got, [][4]float64{{2, 0.2, 16, 100}, {3, 0.3, 16, 150}}) {
			t.Errorf("got %v and %v, %v", got, index, err)
		}
	}
	whole := sequence(4, 8)
	for want, file := range map[error][]byte{errCutOff: whole[:len(whole)-20], errNotSeq: whole[1:]} {
		if _, err := parseSeq(bytes.NewReader(file), int64(len(file))); !errors.Is(err, want) {
			t.Errorf("got %v, not %v", err, want)
		}
	}
}

func FuzzNorpix(f *testing.F) {
	f.Add(sequence(2, 16))
	f.Fuzz(func(t *testing.T, file []byte) {
		if r, err := parseSeq(bytes.NewReader(file), int64(len(file))); err == nil && (r.count < 1 || r.count > len(file) || !(r.time(1) > 0)) {
			t.Errorf("accepted %d frames at %v a second", r.count, r.rate)
		}
	})
}
