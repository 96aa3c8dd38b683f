package video

import (
	"fmt"
	"image"
	"math"
)

// cropFilter cuts out [Options.Crop]. It never fails, so that [cropIn] can explain a crop that does not fit.
func cropFilter(crop image.Rectangle) string {
	return fmt.Sprintf("crop=x='round(%d/sar)':y=%d:w='clip(round(%d/sar),1,iw)':h='min(%d,ih)':exact=1",
		crop.Min.X, crop.Min.Y, crop.Dx(), crop.Dy())
}

// cropIn returns a crop in the pixels of a w × h picture, each of which is displayed aspect times as wide as high.
func cropIn(crop image.Rectangle, w, h int, aspect float64) (image.Rectangle, error) {
	if crop.Empty() {
		return image.Rectangle{}, nil
	}
	if displayed := image.Rect(0, 0, int(math.Round(float64(w)*aspect)), h); !crop.In(displayed) {
		return image.Rectangle{}, fmt.Errorf("the crop (x %d, y %d, width %d, height %d) does not fit in the %d×%d picture",
			crop.Min.X, crop.Min.Y, crop.Dx(), crop.Dy(), displayed.Dx(), h)
	}
	stored := func(displayed int) int { return int(math.Round(float64(displayed) / aspect)) }
	width := min(max(stored(crop.Dx()), 1), w)
	left := min(stored(crop.Min.X), w-width)
	return image.Rect(left, crop.Min.Y, left+width, crop.Max.Y), nil
}
