package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"io"
	"math"

	_ "golang.org/x/image/bmp" // for image.Decode
	"golang.org/x/image/draw"
	_ "golang.org/x/image/tiff" // for image.Decode
	_ "golang.org/x/image/webp"

	"example.com/kinema/features/plane"
	"example.com/kinema/internal/files"
)

var errBadImage = errors.New("the image is damaged, cut off or of an unsupported kind")

// area averages the pixels that each new pixel covers, as video frames are shrunk.
// Its support is just over a half so that a pixel on the border counts on both sides.
var area = &draw.Kernel{Support: 0.5001, At: func(float64) float64 { return 1 }}

func imageTime(index int) float64 { return float64(index) / nominalFPS }

// readImages hands the images to emit as the frames of one clip, from just before o.Start.
func readImages(ctx context.Context, paths []string, inFolder bool, o Options, emit func(Frame) bool) error {
	if o.Longest > 0 && imageTime(len(paths)) > o.Longest {
		return ErrLong
	}
	var first image.Point
	for i, path := range paths {
		if i > 0 && imageTime(i+2) < o.Start { // the first sets the size
			continue
		}
		picture, err := loadImage(ctx, path)
		if err == nil && i == 0 {
			first = picture.size()
		} else if err == nil && picture.size() != first {
			err = fmt.Errorf("it is %d×%d, but the first frame is %d×%d", picture.size().X, picture.size().Y, first.X, first.Y)
		}
		if err != nil && inFolder {
			return fmt.Errorf("frame %s: %w", files.Base(path), files.Cause(err))
		} else if err != nil {
			return err
		}
		frame := Frame{Index: i, Time: imageTime(i), SourceW: first.X, SourceH: first.Y}
		if frame.crop, err = cropIn(o.Crop, first.X, first.Y, 1); err != nil {
			return err
		}
		frame.show(picture, o)
		if !emit(frame) {
			break
		}
	}
	return nil
}

// still is an image as it is stored.
type still struct {
	image.Image
	orientation
}

// size is that of the upright picture.
func (s still) size() image.Point { return s.swap(s.Bounds().Size()) }

func loadImage(ctx context.Context, path string) (still, error) {
	file, err := files.Open(ctx, path)
	if err != nil {
		return still{}, err
	}
	defer file.Close() //nolint:errcheck // only read
	in := &input{file: file, location: path}
	picture, err := decodeImage(in, file.Size())
	return picture, cmp.Or(in.outage(), err)
}

// decodeImage first checks the size that the header claims.
func decodeImage(file io.ReaderAt, size int64) (still, error) {
	fromStart := func() io.ReadSeeker { return io.NewSectionReader(file, 0, size) }
	header, format, err := image.DecodeConfig(fromStart())
	switch {
	case errors.Is(err, image.ErrFormat):
		return still{}, errors.New("not an image")
	case err != nil || header.Width < 1 || header.Height < 1:
		return still{}, errBadImage
	case header.Width > maxPixels/header.Height:
		return still{}, errTooLarge
	}
	picture, _, err := image.Decode(fromStart())
	if err != nil {
		return still{}, errBadImage
	}
	return still{picture, orientationOf(fromStart(), format)}, nil
}

// show sets the frame's pictures from the whole of its source. They are turned upright last, when they are small.
func (f *Frame) show(s still, o Options) {
	source := s.Image
	shown := s.stored(f.Shown(), source.Bounds().Size()).Add(source.Bounds().Min)
	full := image.Rectangle{Max: shown.Size()}
	small := full
	if short := min(full.Dx(), full.Dy()); o.MaxSide > 0 && short > o.MaxSide {
		factor := float64(o.MaxSide) / float64(short)
		small.Max = image.Pt(int(math.Round(float64(full.Dx())*factor)), int(math.Round(float64(full.Dy())*factor)))
	}
	size := s.swap(small.Max)
	if o.Colour {
		shrunk := image.NewRGBA(small)
		area.Scale(shrunk, small, source, shown, draw.Src, nil)
		f.Colour = &image.RGBA{Pix: s.upright(shrunk.Pix, small.Max), Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}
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
	f.Image = plane.Bytes{W: size.X, H: size.Y, Pix: s.upright(grey.Pix, small.Max)}
}
