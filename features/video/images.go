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

func readFolder(ctx context.Context, dir string, o Options, emit func(Frame) bool) error {
	paths, err := FrameFiles(dir)
	if err != nil {
		return errors.Unwrap(err)
	}
	if len(paths) == 0 {
		return errors.New("the folder holds no images")
	}
	done := 0
	err = readImages(ctx, paths, o, func(f Frame) bool {
		done++
		return emit(f)
	})
	if err != nil {
		return fmt.Errorf("frame %s: %w", filepath.Base(paths[done]), withoutPath(err))
	}
	return nil
}

// readImages hands the images to emit as the frames of one clip.
func readImages(ctx context.Context, paths []string, o Options, emit func(Frame) bool) error {
	var first image.Point
	for i, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		picture, err := loadImage(path)
		if err != nil {
			return err
		}
		size := picture.Bounds().Size()
		if i == 0 {
			first = size
		}
		if size != first {
			return fmt.Errorf("it is %d×%d, but the first frame is %d×%d", size.X, size.Y, first.X, first.Y)
		}
		frame := Frame{Index: i, Time: float64(i) / nominalFPS, SourceW: size.X, SourceH: size.Y}
		if frame.crop, err = cropIn(o.Crop, size.X, size.Y, 1); err != nil {
			return err
		}
		frame.show(picture, o)
		if !emit(frame) {
			break
		}
	}
	return nil
}

// loadImage decodes an image, after checking the size that its header claims.
func loadImage(path string) (image.Image, error) {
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
	return picture, nil
}

// show sets the frame's pictures from the whole of its source.
func (f *Frame) show(source image.Image, o Options) {
	shown := f.Shown().Add(source.Bounds().Min)
	full := image.Rectangle{Max: shown.Size()}
	small := full
	if short := min(full.Dx(), full.Dy()); o.MaxSide > 0 && short > o.MaxSide {
		factor := float64(o.MaxSide) / float64(short)
		small.Max = image.Pt(int(math.Round(float64(full.Dx())*factor)), int(math.Round(float64(full.Dy())*factor)))
	}
	if o.Colour {
		f.Colour = image.NewRGBA(small)
		area.Scale(f.Colour, small, source, shown, draw.Src, nil)
	}
	if colour, ok := source.(*image.YCbCr); ok {
		// The luma plane is the grey picture already.
		source = &image.Gray{Pix: colour.Y, Stride: colour.YStride, Rect: colour.Rect}
	}
	grey := image.NewGray(full)
	draw.Draw(grey, full, source, shown.Min, draw.Src)
	if small != full {
		shrunk := image.NewGray(small)
		area.Scale(shrunk, small, grey, full, draw.Src, nil)
		grey = shrunk
	}
	f.Image = plane.Bytes{W: small.Dx(), H: small.Dy(), Pix: grey.Pix}
}
