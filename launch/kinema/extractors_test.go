package main

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"testing"

	"example.com/kinema/features/sift"
	"example.com/kinema/internal/npy"
	"example.com/kinema/model"
)

type coarse struct{ sift.Options }

func init() {
	model.RegisterFeatures("coarse", model.Images, 1, func(model.Settings) coarse { return coarse{sift.Options{Step: 64, Scales: 1}} })
}

func TestARegisteredDescriptorCanBeExtracted(t *testing.T) {
	t.Chdir(t.TempDir())
	picture := image.NewGray(image.Rect(0, 0, 30, 30))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(i * i)
	}
	file, _ := os.Create("a.png")
	if err := errors.Join(png.Encode(file, picture), file.Close()); err != nil {
		t.Fatal(err)
	}
	kinema(t, "extract coarse a.png --out a.npy", exitDone)
	written, _ := os.ReadFile("a.npy")
	if _, err := npy.Read(bytes.NewReader(written), 1, sift.Width); err != nil {
		t.Error("one patch was expected:", err)
	}
}
