package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"io"
	"math"
	"os"
	"path/filepath"

	_ "golang.org/x/image/bmp" // for image.Decode
	"golang.org/x/image/draw"
	_ "golang.org/x/image/tiff" // for image.Decode
	_ "golang.org/x/image/webp"

	"example.com/kinema/features/plane"
)

var errBadImage = errors.New("the image is damaged, cut off or of an unsupported kind")

// area averages the pixels that each new pixel covers, as video frames are shrunk.
// Its support is just over a half so that a pixel on the border counts on both sides.
var area = &draw.Kernel{Support: 0.5001, At: func(float64) float64 { return 1 }}

func readFolder(ctx context.Context, dir string, maxSide int, emit func(Frame) bool) error {
	paths, err := FrameFiles(dir)
	if err != nil {
		return errors.Unwrap(err)
	}
	if len(paths) == 0 {
		return errors.New("the folder holds no images")
	}
	done := 0
	err = readImages(ctx, paths, maxSide, func(f Frame) bool {
		done++
		return emit(f)
	})
	if err != nil {
		return fmt.Errorf("frame %s: %w", filepath.Base(paths[done]), withoutPath(err))
	}
	return nil
}

// readImages hands the images to emit as the frames of one clip.
func readImages(ctx context.Context, paths []string, maxSide int, emit func(Frame) bool) error {
	var first image.Point
	for i, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		grey, err := loadGrey(path)
		if err != nil {
			return err
		}
		size := grey.Rect.Size()
		if i == 0 {
			first = size
		}
		if size != first {
			return fmt.Errorf("it is %d×%d, but the first frame is %d×%d", size.X, size.Y, first.X, first.Y)
		}
		frame := Frame{Index: i, Time: float64(i) / nominalFPS, Image: shrink(grey, maxSide), SourceW: size.X, SourceH: size.Y}
		if !emit(frame) {
			break
		}
	}
	return nil
}

// loadGrey decodes an image, after checking the size that its header claims.
func loadGrey(path string) (*image.Gray, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	header, _, err := image.DecodeConfig(file)
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("not an image")
	case err != nil || header.Width < 1 || header.Height < 1:
		return nil, errBadImage
	case header.Width > maxPixels/header.Height:
		return nil, errTooLarge
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(file)
	if err != nil {
		return nil, errBadImage
	}
	if colour, ok := picture.(*image.YCbCr); ok {
		// The luma plane is the grey picture already.
		picture = &image.Gray{Pix: colour.Y, Stride: colour.YStride, Rect: colour.Rect}
	}
	grey := image.NewGray(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(grey, grey.Rect, picture, picture.Bounds().Min, draw.Src)
	return grey, nil
}

// shrink applies [Options.MaxSide] to an image without padding.
func shrink(grey *image.Gray, maxSide int) plane.Bytes {
	w, h := grey.Rect.Dx(), grey.Rect.Dy()
	if maxSide > 0 && min(w, h) > maxSide {
		factor := float64(maxSide) / float64(min(w, h))
		w, h = int(math.Round(float64(w)*factor)), int(math.Round(float64(h)*factor))
		small := image.NewGray(image.Rect(0, 0, w, h))
		area.Scale(small, small.Rect, grey, grey.Rect, draw.Src, nil)
		grey = small
	}
	return plane.Bytes{W: w, H: h, Pix: grey.Pix}
}
