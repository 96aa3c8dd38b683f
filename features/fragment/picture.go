package fragment

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

// Width and Height are the size of a frame's picture. Both are whole numbers of JPEG's blocks, so its rows have no padding.
const (
	Width  = 96
	Height = 144
)

const (
	// pictureSize counts a picture's values: the colours have a quarter of the brightness's each.
	pictureSize = Width * Height * 3 / 2
	// quality keeps a picture to about 3 kB, and its error to about two grey levels.
	quality = 88
)

func newPicture(w, h int) *image.YCbCr {
	return image.NewYCbCr(image.Rect(0, 0, w, h), image.YCbCrSubsampleRatio420)
}

// planes returns views of a picture's brightness and its two colours.
func planes(p *image.YCbCr) [3]plane.Bytes {
	view := func(pixels []byte, stride int) plane.Bytes {
		return plane.Bytes{W: stride, H: len(pixels) / stride, Pix: pixels}
	}
	return [...]plane.Bytes{view(p.Y, p.YStride), view(p.Cb, p.CStride), view(p.Cr, p.CStride)}
}

// narrow sets dst to the nearest whole numbers to some values times a factor, which are from 0 to 255.
func narrow(dst []byte, values []float32, factor float32) {
	for i := range dst {
		dst[i] = byte(values[i]*factor + 0.5)
	}
}

// A cutter cuts windows out of frames. The zero value is ready, for one goroutine at a time.
type cutter struct {
	resampler plane.Resampler
	blue, red plane.Bytes
	cut       plane.Floats
}

// picture returns a [Frame.Window] of a frame at w × h pixels, in colour if the frame has it. Beyond the frame its edge repeats.
func (c *cutter) picture(f video.Frame, window plane.Rect, w, h int) *image.YCbCr {
	picture := newPicture(w, h)
	cut := func(dst, source plane.Bytes) {
		c.resampler.Bytes(&c.cut, dst.W, dst.H, source, window.Scale(float32(source.W), float32(source.H)))
		narrow(dst.Pix, c.cut.Pix, 1)
	}
	cuts := planes(picture)
	cut(cuts[0], f.Image)
	if f.Colour == nil {
		const neutral = 128
		for i := range picture.Cb {
			picture.Cb[i], picture.Cr[i] = neutral, neutral
		}
		return picture
	}
	// Like video, the picture keeps the colour of every other pixel.
	c.blue.Resize((f.Image.W+1)/2, (f.Image.H+1)/2)
	c.red.Resize(c.blue.W, c.blue.H)
	for y := range c.blue.H {
		blue, red := c.blue.Row(y), c.red.Row(y)
		for x := range blue {
			pixel := f.Colour.RGBAAt(2*x, 2*y)
			_, blue[x], red[x] = color.RGBToYCbCr(pixel.R, pixel.G, pixel.B)
		}
	}
	cut(cuts[1], c.blue)
	cut(cuts[2], c.red)
	return picture
}

// Encode returns a picture as [Frame.Picture] holds it.
func Encode(picture *image.YCbCr) ([]byte, error) {
	var data bytes.Buffer
	err := jpeg.Encode(&data, picture, &jpeg.Options{Quality: quality})
	return bytes.Clone(data.Bytes()), err
}

// Decode reads a [Frame.Picture].
func Decode(data []byte) (*image.YCbCr, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	picture, ok := decoded.(*image.YCbCr)
	if !ok || picture.Rect != image.Rect(0, 0, Width, Height) || picture.SubsampleRatio != image.YCbCrSubsampleRatio420 {
		return nil, errors.New("it is not the picture of a fragment")
	}
	return picture, nil
}
