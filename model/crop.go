package model

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"strconv"
)

// Crop is the part of the picture to look at, in pixels as a player shows them. The zero value is all of it.
// As text it is WxH+X+Y: its size, and its top left corner.
type Crop image.Rectangle

var cropForm = regexp.MustCompile(`^([1-9]\d{0,5})[xX×:]([1-9]\d{0,5})[+:](\d{1,6})[+:](\d{1,6})$`)

// Rectangle returns the crop as the readers of video take it.
func (c Crop) Rectangle() image.Rectangle { return image.Rectangle(c) }

func (c Crop) String() string {
	if c == (Crop{}) {
		return ""
	}
	return fmt.Sprintf("%dx%d+%d+%d", c.Max.X-c.Min.X, c.Max.Y-c.Min.Y, c.Min.X, c.Min.Y)
}

// Set reads WxH+X+Y, or ffmpeg's W:H:X:Y.
func (c *Crop) Set(text string) error {
	match := cropForm.FindStringSubmatch(text)
	if match == nil {
		return errors.New("a crop is WxH+X+Y in pixels, such as 640x480+100+0")
	}
	var n [4]int
	for i := range n {
		n[i], _ = strconv.Atoi(match[i+1]) // the form admits only numbers
	}
	*c = Crop(image.Rect(n[2], n[3], n[2]+n[0], n[3]+n[1]))
	return nil
}

// MarshalText returns [Crop.String].
func (c Crop) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText is [Crop.Set].
func (c *Crop) UnmarshalText(text []byte) error { return c.Set(string(text)) }
