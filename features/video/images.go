package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode; pictures from the web are often GIFs under another name
	_ "image/jpeg"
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

// A reel is a clip whose frames are separate pictures.
type reel struct {
	count int
	rate  float64
	load  func(i int) (still, error)
	name  func(i int) string // nil for a single image
}

func reelOf(ctx context.Context, paths []string, inFolder bool) reel {
	r := reel{count: len(paths), rate: nominalFPS, load: func(i int) (still, error) { return loadImage(ctx, paths[i]) }}
	if inFolder {
		r.name = func(i int) string { return files.Base(paths[i]) }
	}
	return r
}

func (r reel) time(i int) float64 { return float64(i) / r.rate }

func (r reel) index() *Index {
	index := new(Index)
	for i := range r.count {
		index.Times = append(index.Times, r.time(i))
	}
	return index
}

// read hands the frames to emit, from just before o.Start.
func (r reel) read(ctx context.Context, o Options, emit func(Frame) bool) error {
	if o.Longest > 0 && r.time(r.count) > o.Longest {
		return ErrLong
	}
	var first image.Point
	for i := range r.count {
		if i > 0 && r.time(i+2) < o.Start { // the first sets the size
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		picture, err := r.load(i)
		if err == nil && i == 0 {
			first = picture.size()
		} else if err == nil && picture.size() != first {
			err = fmt.Errorf("it is %d×%d, but the first frame is %d×%d", picture.size().X, picture.size().Y, first.X, first.Y)
		}
		if err != nil && r.name != nil {
			return fmt.Errorf("frame %s: %w", r.name(i), files.Cause(err))
		} else if err != nil {
			return err
		}
		frame := Frame{Index: i, Time: r.time(i), SourceW: first.X, SourceH: first.Y}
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
	small := image.Rectangle{Max: shown.Size()}
	if short := min(shown.Dx(), shown.Dy()); o.MaxSide > 0 && short > o.MaxSide {
		factor := float64(o.MaxSide) / float64(short)
		small.Max = image.Pt(int(math.Round(float64(shown.Dx())*factor)), int(math.Round(float64(shown.Dy())*factor)))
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
	grey, isGrey := source.(*image.Gray)
	if isGrey {
		grey = grey.SubImage(shown).(*image.Gray)
	} else {
		grey = image.NewGray(shown)
		draw.Draw(grey, shown, source, shown.Min, draw.Src)
	}
	f.Image = plane.Bytes{W: size.X, H: size.Y, Pix: s.upright(shrink(grey, small.Max), small.Max)}
}
